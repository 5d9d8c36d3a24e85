#include "generator.hpp"

#include "parallel.hpp"

#include <kduel/workload/errors.hpp>
#include <kduel/workload/rng.hpp>

#include <limits>

namespace kduel::kernels::rows {
namespace {

int shortest_list(const recipe& wanted) { return wanted.list_length - wanted.list_length / 2; }
int longest_list(const recipe& wanted) { return wanted.list_length + wanted.list_length / 2; }

/// Appends rows at `cursors`. Given no memory, it only moves the cursors, which tells where later rows start.
struct row_writer {
  const schema& types;
  std::span<const column_memory> memory;
  const recipe& wanted;
  std::vector<column_size> cursors;
  int key = 0;
  rng noise{0, 0};  // for what must not affect a comparison

  void append_row(int row, int row_key, int key_count, std::uint64_t seed) {
    key = row_key;
    noise = rng(~seed, row);
    rng random(seed, key);
    const bool all_null = wanted.ordered && key + 1 <= wanted.null_fraction * key_count;
    for (std::size_t at = 0; at < types.size(); at += types[at].tree_size) {
      append(at, random, wanted.ordered && at == 0, all_null);
    }
  }

  /// An element that `leads` holds the key, or has it as its first number.
  void append(std::size_t at, rng& of_parent, bool leads, bool forced_null = false) {
    const std::size_t index = cursors[at].elements++;
    const bool null = forced_null || (!leads && of_parent.chance(wanted.null_fraction));
    if (null && !memory.empty()) {
      // Neighbouring chunks can share a word.
      std::atomic_ref(memory[at].validity[index / 32]).fetch_and(~(1U << index % 32), std::memory_order_relaxed);
    }
    rng& random = null ? noise : of_parent;
    leads = leads && !null;
    const type_id type = types[at].type;
    if (type == type_id::structure) {
      for (std::size_t field = at + 1; field < at + types[at].tree_size; field += types[field].tree_size) {
        append(field, random, leads && field == at + 1);
      }
    } else if (has_offsets(type)) {
      append_sequence(at, index, random, leads);
    } else {
      visit_number(type, [&]<class T>(T) { append_data(at, leads ? static_cast<T>(key) : draw<T>(random)); });
    }
  }

  void append_sequence(std::size_t at, std::size_t index, rng& random, bool leads) {
    if (!memory.empty()) { memory[at].offsets[index] = next_offset(at); }
    if (!leads && random.below(16) == 0) { return; }
    const int length = shortest_list(wanted) + random.below(longest_list(wanted) - shortest_list(wanted) + 1);
    for (int i = 0; i < length; ++i) {
      if (types[at].type == type_id::list) {
        append(at + 1, random, leads && i == 0);
      } else {
        append_data(at, static_cast<std::uint8_t>(random.bits()));
      }
    }
  }

  [[nodiscard]] int next_offset(std::size_t at) const {
    return static_cast<int>(types[at].type == type_id::list ? cursors[at + 1].elements : cursors[at].data_bytes);
  }

  template <class T>
  void append_data(std::size_t at, T datum) {
    if (!memory.empty()) { static_cast<T*>(memory[at].data)[cursors[at].data_bytes / sizeof(T)] = datum; }
    cursors[at].data_bytes += sizeof(T);
  }

  template <class T>
  T draw(rng& random) {
    if constexpr (std::is_floating_point_v<T>) {
      if (wanted.ordered && random.below(16) == 0) {
        const T special[] = {0, std::numeric_limits<T>::quiet_NaN(), std::numeric_limits<T>::infinity()};
        const int which = random.below(3);
        return which < 2 && noise.chance(0.5) ? -special[which] : special[which];
      }
      return static_cast<T>(1000 * random.uniform() - 100);
    } else {
      return static_cast<T>(random.bits());
    }
  }
};

}  // namespace

std::vector<column_size> capacities(const schema& types, int rows, const recipe& wanted) {
  const auto lengthen = [&](std::size_t& count) {
    count *= longest_list(wanted);
    if (count >= std::numeric_limits<int>::max()) {
      refuse("the lists and strings could outgrow 32-bit offsets: lower rows or list_length");
    }
  };
  std::vector<column_size> sizes(types.size(), {.elements = static_cast<std::size_t>(rows)});
  for (std::size_t at = 0; at < types.size(); ++at) {
    sizes[at].data_bytes = sizes[at].elements * data_width(types[at].type);
    if (types[at].type == type_id::string) { lengthen(sizes[at].data_bytes); }
    if (types[at].type != type_id::list) { continue; }
    for (std::size_t under = at + 1; under < at + types[at].tree_size; ++under) { lengthen(sizes[under].elements); }
  }
  return sizes;
}

std::vector<column_size> generate(const schema& types, std::span<const column_memory> memory, std::span<const int> keys,
                                  int key_count, const recipe& wanted, std::uint64_t seed) {
  const int rows = static_cast<int>(keys.size());
  std::vector<std::vector<column_size>> starts(chunks_in(rows) + 1, std::vector<column_size>(types.size()));
  const auto append_chunk = [&](row_writer writer, int first, int end) {
    for (int row = first; row < end; ++row) { writer.append_row(row, keys[row], key_count, seed); }
    return writer.cursors;
  };

  for_each_chunk(rows, [&](int first, int end) {
    starts[first / chunk_size + 1] = append_chunk({types, {}, wanted, starts.front()}, first, end);
  });
  for (std::size_t chunk = 1; chunk < starts.size(); ++chunk) {
    for (std::size_t at = 0; at < types.size(); ++at) {
      starts[chunk][at].elements += starts[chunk - 1][at].elements;
      starts[chunk][at].data_bytes += starts[chunk - 1][at].data_bytes;
    }
  }

  const row_writer finished{types, memory, wanted, starts.back()};
  for (std::size_t at = 0; at < types.size(); ++at) {
    const std::size_t elements = finished.cursors[at].elements;
    if (memory[at].validity != nullptr) { std::fill_n(memory[at].validity, validity_words(elements), ~0U); }
    if (has_offsets(types[at].type)) { memory[at].offsets[elements] = finished.next_offset(at); }
  }
  for_each_chunk(
      rows, [&](int first, int end) { append_chunk({types, memory, wanted, starts[first / chunk_size]}, first, end); });
  return finished.cursors;
}

int run_count(int rows, int mean_length) { return rows == 0 ? 0 : (rows - 1) / mean_length + 1; }

void label_runs(std::span<int> labels, int mean_length, std::uint64_t seed) {
  const int rows = static_cast<int>(labels.size());
  const int runs = run_count(rows, mean_length);
  const auto start_of = [&](int run) {
    if (run == 0 || run == runs) { return run == 0 ? 0 : rows; }
    return run * mean_length - rng(seed, run).below(mean_length);
  };
  for_each_chunk(runs, [&](int first, int end) {
    for (int run = first; run < end; ++run) {
      std::fill(labels.begin() + start_of(run), labels.begin() + start_of(run + 1), run);
    }
  });
}

}  // namespace kduel::kernels::rows
