#include "sample.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <stdexcept>

namespace kduel::kernels::rows {
namespace {

/// Where each tree in [first, end) starts.
std::vector<int> roots(const schema& types, int first, int end) {
  std::vector<int> found;
  for (int at = first; at < end; at += types[at].tree_size) { found.push_back(at); }
  return found;
}

std::vector<int> fields_of(const schema& types, int at) { return roots(types, at + 1, at + types[at].tree_size); }

struct builder {
  sample made;
  std::vector<int> lengths;

  void append(int at, const value& given) {
    sample::storage& to = made.columns[at];
    const int index = lengths[at]++;
    to.validity.resize(validity_words(index + 1), ~0U);
    if (!given.valid) { to.validity[index / 32] &= ~(1U << index % 32); }
    const type_id type = made.types[at].type;
    if (type == type_id::structure) {
      append_fields(fields_of(made.types, at), given);
    } else if (type == type_id::list) {
      for (const value& item : given.items) { append(at + 1, item); }
      to.offsets.push_back(lengths[at + 1]);
    } else if (type == type_id::string) {
      to.data.insert(to.data.end(), given.text.begin(), given.text.end());
      to.offsets.push_back(static_cast<int>(to.data.size()));
    } else {
      visit_number(type, [&]<class T>(T) {
        const T number = static_cast<T>(given.number);
        to.data.resize(to.data.size() + sizeof number);
        std::memcpy(&to.data[index * sizeof number], &number, sizeof number);
      });
    }
  }

  void append_fields(const std::vector<int>& fields, const value& given) {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      append(fields[i], !given.valid && given.items.empty() ? null : given.items.at(i));
    }
  }
};

schema random_column(rng& random, int depth) {
  if (depth == 0 || random.chance(0.2)) {
    return leaf(static_cast<type_id>(random.below(static_cast<int>(type_id::string) + 1)));
  }
  return random.chance(0.6) ? list_of(random_column(random, depth - 1)) : struct_of(random_schema(random, depth - 1));
}

/// Draws from few values, so that ties are common, and from the ends of each type's range.
template <class T>
value random_number(rng& random) {
  using limits = std::numeric_limits<T>;
  std::vector<T> choices = {0, 1, static_cast<T>(-1), limits::lowest(), limits::max(), limits::max() - 1};
  if constexpr (std::is_floating_point_v<T>) {
    choices.insert(choices.end(), {-T{0}, limits::quiet_NaN(), -limits::quiet_NaN(), limits::infinity(),
                                   -limits::infinity(), limits::denorm_min()});
  }
  return choices[random.below(choices.size())];
}

value random_value(const schema& types, int at, rng& random) {
  value made;
  const type_id type = types[at].type;
  if (type == type_id::structure) {
    for (const int field : fields_of(types, at)) { made.items.push_back(random_value(types, field, random)); }
  } else if (type == type_id::list) {
    for (int i = random.below(4); i > 0; --i) { made.items.push_back(random_value(types, at + 1, random)); }
  } else if (type == type_id::string) {
    for (int i = random.below(4); i > 0; --i) { made.text += "\0\1a\xff"[random.below(4)]; }
  } else {
    made = visit_number(type, [&]<class T>(T) { return random_number<T>(random); });
  }
  made.valid = random.chance(0.85);
  return made;
}

void change_one_place(const schema& types, int at, value& changed, rng& random) {
  const bool is_list = types[at].type == type_id::list;
  if (changed.items.empty() || !changed.valid || random.chance(0.1)) {
    changed = random_value(types, at, random);
  } else if (is_list && random.chance(0.2)) {
    changed.items.pop_back();
  } else {
    const std::size_t item = random.below(changed.items.size());
    change_one_place(types, is_list ? at + 1 : fields_of(types, at)[item], changed.items[item], random);
  }
}

void change_under_nulls(const schema& types, int at, value& changed, rng& random) {
  if (!changed.valid) {
    changed = null_over(random_value(types, at, random));
    return;
  }
  const std::vector<int> fields = fields_of(types, at);
  for (std::size_t i = 0; i < changed.items.size(); ++i) {
    change_under_nulls(types, fields[types[at].type == type_id::list ? 0 : i], changed.items[i], random);
  }
}

}  // namespace

sample sample_of(const schema& types, const std::vector<value>& rows) {
  const int column_count = static_cast<int>(types.size());
  builder table{{types, static_cast<int>(rows.size()), std::vector<sample::storage>(column_count)},
                std::vector<int>(column_count)};
  for (int at = 0; at < column_count; ++at) {
    if (has_offsets(types[at].type)) { table.made.columns[at].offsets = {0}; }
  }
  const std::vector<int> top = roots(types, 0, column_count);
  for (const value& row : rows) { table.append_fields(top, top.size() == 1 ? of(row) : row); }
  for (sample::storage& each : table.made.columns) {
    if (std::ranges::all_of(each.validity, [](std::uint32_t word) { return word == ~0U; })) { each.validity.clear(); }
  }
  return table.made;
}

sample generated_sample(const schema& types, const std::vector<int>& keys, const recipe& wanted, std::uint64_t seed) {
  sample made{types, static_cast<int>(keys.size()), std::vector<sample::storage>(types.size())};
  const auto resize = [&](const std::vector<column_size>& sizes) {
    std::vector<column_memory> memory;
    for (std::size_t at = 0; at < types.size(); ++at) {
      auto& [validity, offsets, data] = made.columns[at];
      validity.resize(wanted.null_fraction > 0 ? validity_words(sizes[at].elements) : 0);
      offsets.resize(has_offsets(types[at].type) ? sizes[at].elements + 1 : 0);
      data.resize(sizes[at].data_bytes);
      memory.push_back({validity.data(), offsets.data(), data.data()});
    }
    return memory;
  };
  const std::vector<column_size> most = capacities(types, made.rows, wanted);
  const int key_count = keys.empty() ? 0 : std::ranges::max(keys) + 1;
  const std::vector<column_size> used = generate(types, resize(most), keys, key_count, wanted, seed);
  for (std::size_t at = 0; at < types.size(); ++at) {
    if (used[at].elements > most[at].elements || used[at].data_bytes > most[at].data_bytes) {
      throw std::length_error("the generator outgrew a column's capacity");
    }
  }
  resize(used);
  return made;
}

schema random_schema(rng& random, int depth) {
  schema types;
  for (int i = random.below(3); i >= 0; --i) { types = side_by_side({types, random_column(random, depth)}); }
  return types;
}

std::vector<value> random_rows(const schema& types, int count, rng& random) {
  const schema as_struct = struct_of(types);
  value row = null;
  std::vector<value> rows;
  for (int i = 0; i < count; ++i) {
    if (i == 0 || random.chance(0.6)) { change_one_place(as_struct, 0, row, random); }
    row.valid = true;
    change_under_nulls(as_struct, 0, row, random);
    rows.push_back(row.items.size() == 1 ? row.items.front() : row);
  }
  return rows;
}

}  // namespace kduel::kernels::rows
