// What the kernels hand on to each other in scratch memory, and where it lies.
#pragma once

#include "numbering/key_table.cuh"

namespace tuned_groupby::detail {

/// Eight for each of the few keys, so that probes are short, and so that a long one is a sign of too many.
constexpr u32 few_table_slots = 2048;

/// What a sample of the keys showed. It steers speed only.
struct key_pattern {
  bool frequent_first;  // some keys are worth numbering before the others
  bool scattered;       // nearby rows mostly differ
};

/// Lies at the start of the scratch memory.
struct progress {
  plan chosen;
  u32 any_doubtful;
  key_pattern pattern;
  u32 chunks_taken[launch_columns];

  // Zeroed before the search for few keys.
  u32 too_many_keys;
  u32 few_groups;
  u32 few_sizes[max_few_keys];
  entry<u64> few_table[few_table_slots];
};

struct workspace {
  progress* state;
  void* numbers;  // each row's group number: a byte if there are few keys, else four
  void* table;    // the key table, and once the rows are numbered the staged totals
  u8* doubtful;   // for each group, whether any of its results may be null
  bool tries_few_keys;

  [[nodiscard]] __device__ bool has_few_keys() const { return tries_few_keys && state->too_many_keys == 0; }
};

/// Rows are numbered in whole chunks, none of which is larger than this.
constexpr u32 number_padding = 8192;

/// At most half full. A small table is made emptier still, since short probes save more than clearing it costs.
inline u32 final_table_slots(const tuning& tuned, u32 capacity) {
  return most<u32>(2 * capacity, least<u64>(u64{capacity} * 8, tuned.first_table_slots / 4));
}

struct scratch_layout {
  std::size_t numbers;
  std::size_t table;
  std::size_t doubtful;
  std::size_t bytes;
};

template <class Op, class Keys>
scratch_layout lay_out(const tuning& tuned, const Keys& keys, std::size_t columns) {
  constexpr std::size_t alignment = 256;  // cudaMalloc's, so that each array starts as if it were allocated alone
  const auto after = [](std::size_t start, std::size_t bytes) {
    return divide_up(start + bytes, alignment) * alignment;
  };
  const std::size_t capacity = keys.capacity();
  const std::size_t staging =
      staging_bytes(tuned, capacity, least<std::size_t>(columns, launch_columns), sizeof(typename Op::total));
  scratch_layout at{};
  at.numbers = after(0, sizeof(progress));
  at.table = after(at.numbers, (std::size_t{keys.rows} + number_padding) * sizeof(u32));
  at.doubtful = after(at.table, most(final_table_slots(tuned, capacity) * sizeof(entry<typename Keys::word>), staging));
  at.bytes = after(at.doubtful, capacity);
  return at;
}

}  // namespace tuned_groupby::detail
