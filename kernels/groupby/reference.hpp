// The right answer, by sorting: no hashing, no atomics on results, and nothing that a variant uses.
// It runs wherever its `Machine` does, so the logic that checks the variants on a GPU is itself tested on a CPU.
#pragma once

#include "query.hpp"

#include <cmath>

namespace kduel::kernels::groupby::reference {

struct sorted_rows {
  const std::uint64_t* keys;
  const u32* rows;
};

struct run {
  u32 begin;
  u32 end;
};

KDUEL_ANYWHERE inline bool bit_is_set(const u32* bitmap, u32 row) {
  return bitmap == nullptr || (bitmap[row / 32] & (1U << (row % 32))) != 0;
}

/// `fmin` and `fmax` skip NaN, as the workload does.
KDUEL_ANYWHERE inline double combined(double a, double b, aggregation operation) {
  if (operation == aggregation::sum) { return a + b; }
  return operation == aggregation::min ? ::fmin(a, b) : ::fmax(a, b);
}

KDUEL_ANYWHERE inline std::int64_t combined(std::int64_t a, std::int64_t b, aggregation operation) {
  if (operation == aggregation::sum) { return static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b); }
  return (a < b) == (operation == aggregation::min) ? a : b;
}

/// The aggregate of some rows. Floats are held as double and integers as int64, whatever their column's width.
template <class Wide>
struct partial {
  Wide value;
  u32 values;

  KDUEL_ANYWHERE void include(const partial& other, aggregation operation) {
    if (other.values == 0) { return; }
    value = values == 0 ? other.value : combined(value, other.value, operation);
    values += other.values;
  }
};

/// Aggregates any run of sorted rows in few steps: entry i of a level covers 32 entries of the level below.
template <class Wide, class Leaf>
struct pyramid {
  static constexpr u32 fan_out = 32;
  static constexpr int most_levels = 7;

  Leaf leaf;
  aggregation operation;
  partial<Wide>* levels[most_levels];

  static std::size_t entries_for(u32 rows) { return rows / (fan_out - 1) + 1; }

  template <class Machine>
  void build(Machine& machine, u32 rows, partial<Wide>* entries) {
    for (int level = 1; (rows /= fan_out) > 0; ++level, entries += rows) {
      levels[level] = entries;
      machine.for_each(rows, [*this, level] KDUEL_ANYWHERE(u32 i) {
        partial<Wide> all{};
        for (u32 below = 0; below < fan_out; ++below) { all.include(at(level - 1, i * fan_out + below), operation); }
        levels[level][i] = all;
      });
    }
  }

  [[nodiscard]] KDUEL_ANYWHERE partial<Wide> over(run rows) const {
    partial<Wide> all{};
    for (int level = 0; rows.begin < rows.end; ++level, rows = {rows.begin / fan_out, rows.end / fan_out}) {
      while (rows.begin < rows.end && rows.begin % fan_out != 0) { all.include(at(level, rows.begin++), operation); }
      while (rows.begin < rows.end && rows.end % fan_out != 0) { all.include(at(level, --rows.end), operation); }
    }
    return all;
  }

  [[nodiscard]] KDUEL_ANYWHERE partial<Wide> at(int level, u32 i) const {
    return level == 0 ? leaf(i) : levels[level][i];
  }
};

/// The value of the row at a sorted position, unless it or its key is null. Without `values` it only counts.
template <class T, class Wide>
struct sorted_value {
  const u32* rows;
  const u32* key_valid;
  const u32* valid;
  const T* values;

  KDUEL_ANYWHERE partial<Wide> operator()(u32 position) const {
    const u32 row = rows[position];
    return {values != nullptr ? values[row] : Wide{}, bit_is_set(key_valid, row) && bit_is_set(valid, row) ? 1U : 0U};
  }
};

template <class T, class Wide = std::conditional_t<std::is_floating_point_v<T>, double, std::int64_t>>
using column_pyramid = pyramid<Wide, sorted_value<T, Wide>>;

template <class Machine>
sorted_rows sort_by_key(Machine& machine, const query& asked) {
  auto* const keys = machine.template allocate<std::uint64_t>(asked.rows);
  auto* const rows = machine.template allocate<u32>(asked.rows);
  machine.for_each(asked.rows, [=] KDUEL_ANYWHERE(u32 row) {
    const void* const* parts = asked.key_parts;
    rows[row] = row;
    switch (asked.types.key) {
      case key_type::u8x2:
        keys[row] = static_cast<const u8*>(parts[0])[row] * 256 + static_cast<const u8*>(parts[1])[row];
        break;
      case key_type::i32: keys[row] = static_cast<const u32*>(parts[0])[row]; break;
      case key_type::i64: keys[row] = static_cast<const std::uint64_t*>(parts[0])[row]; break;
    }
  });
  return machine.sort(keys, rows, asked.rows, key_bits(asked.types.key));
}

KDUEL_ANYWHERE inline void write_key(const query& asked, u32 group, std::uint64_t key) {
  switch (asked.types.key) {
    case key_type::u8x2:
      static_cast<u8*>(asked.group_parts[0])[group] = key / 256;
      static_cast<u8*>(asked.group_parts[1])[group] = key % 256;
      break;
    case key_type::i32: static_cast<u32*>(asked.group_parts[0])[group] = key; break;
    case key_type::i64: static_cast<std::uint64_t*>(asked.group_parts[0])[group] = key; break;
  }
}

/// Each run of equal keys is a group, unless all of its rows are null.
template <class Machine>
void find_groups(Machine& machine, const query& asked, sorted_rows sorted, void* entries, run* runs) {
  column_pyramid<std::int64_t> present{{sorted.rows, asked.key_valid, nullptr, nullptr}, aggregation::sum, {}};
  present.build(machine, asked.rows, static_cast<partial<std::int64_t>*>(entries));
  machine.for_each(asked.rows, [=] KDUEL_ANYWHERE(u32 begin) {
    const std::uint64_t key = sorted.keys[begin];
    if (begin > 0 && sorted.keys[begin - 1] == key) { return; }
    u32 end = asked.rows;
    for (u32 last = begin; last + 1 < end;) {
      const u32 middle = last + (end - last) / 2;
      (sorted.keys[middle] == key ? last : end) = middle;
    }
    const u32 size = present.over({begin, end}).values;
    if (size == 0) { return; }
    const u32 group = Machine::take_next(asked.group_count);
    runs[group] = {begin, end};
    asked.group_sizes[group] = size;
    write_key(asked, group, key);
  });
}

template <class T, class Machine>
void aggregate(Machine& machine, const query& asked, const column& source, const u32* rows, void* entries,
               const run* runs, u32 groups) {
  column_pyramid<T> values{
      {rows, asked.key_valid, source.valid, static_cast<const T*>(source.values)}, asked.types.operation, {}};
  values.build(machine, asked.rows, static_cast<decltype(values.over({}))*>(entries));
  const bool widened = result_type(asked.types) != asked.types.value;
  machine.for_each(groups, [=] KDUEL_ANYWHERE(u32 group) {
    const auto all = values.over(runs[group]);
    if (source.valid != nullptr) { source.result_valid[group] = all.values > 0 ? 1 : 0; }
    if (widened) {
      static_cast<std::int64_t*>(source.results)[group] = static_cast<std::int64_t>(all.value);
    } else {
      static_cast<T*>(source.results)[group] = static_cast<T>(all.value);
    }
  });
}

/// `*asked.group_count` must start at zero.
template <class Machine>
void answer(Machine& machine, const query& asked) {
  if (asked.rows == 0) { return; }
  const sorted_rows sorted = sort_by_key(machine, asked);
  void* const entries = machine.template allocate<partial<double>>(column_pyramid<double>::entries_for(asked.rows));
  run* const runs = machine.template allocate<run>(group_capacity(asked.types.key, asked.rows));
  find_groups(machine, asked, sorted, entries, runs);
  const u32 groups = machine.read(asked.group_count);
  for (const column& source : asked.columns) {
    visit(asked.types.value,
          [&]<class T>() { aggregate<T>(machine, asked, source, sorted.rows, entries, runs, groups); });
  }
}

}  // namespace kduel::kernels::groupby::reference
