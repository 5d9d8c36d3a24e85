// What the kernels hand on to each other in scratch memory, and where it lies.
#pragma once

#include "numbering/key_table.cuh"
#include "numbering/numbering_plan.hpp"

#include <bit>

namespace tuned_groupby::detail {

/// Eight for each of the few keys, so that probes are short, and so that a long one is a sign of too many.
constexpr u32 few_table_slots = 2048;

/// Lies at the start of the scratch memory.
struct progress {
  plan chosen;
  u32 any_doubtful;
  u32 finished_in_tiles;
  numbering_plan numbering;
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
  void* table;    // the key table, and in a second stage the staged totals
  void* staging;  // the staged totals while the rows are numbered
  u8* doubtful;   // for each group, whether any of its results may be null
  bool tries_few_keys;
  bool tries_tiles;

  [[nodiscard]] __device__ bool has_few_keys() const { return tries_few_keys && state->too_many_keys == 0; }
  [[nodiscard]] __device__ bool is_finished() const { return tries_tiles && state->finished_in_tiles != 0; }
};

/// Rows are numbered in whole chunks, none of which is larger than this.
constexpr u32 number_padding = 8192;

/// At most half full. A small table is made emptier still, since short probes save more than clearing it costs.
inline u32 row_table_slots(u32 capacity) {
  constexpr u32 cheap_slots = 1U << 19U;
  return std::bit_ceil(least<u64>(most<u64>(2 * u64{capacity}, least<u64>(u64{capacity} * 8, cheap_slots)), 1U << 31U));
}

struct scratch_layout {
  std::size_t numbers;
  std::size_t table;
  std::size_t staging;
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
  constexpr u32 total_bytes = sizeof(typename Op::total);
  const u32 first_columns = least<std::size_t>(columns, launch_columns);
  const std::size_t first_staging = std::size_t{most_staged_groups(tuned, capacity, first_columns, total_bytes)} *
                                    padded_columns(first_columns) * total_bytes;
  scratch_layout at{};
  at.numbers = after(0, sizeof(progress));
  at.table = after(at.numbers, (std::size_t{keys.rows} + number_padding) * sizeof(u32));
  const std::size_t key_table_bytes =
      most(table_slots(tuned, capacity), sparse_slots(tuned, capacity)) * sizeof(entry<typename Keys::word>);
  at.staging = after(at.table, most(key_table_bytes, row_table_slots(capacity) * sizeof(u32)));
  at.doubtful = most(after(at.staging, first_staging),
                     after(at.table, staging_bytes(tuned, capacity, first_columns, total_bytes)));
  at.bytes = after(at.doubtful, capacity);
  return at;
}

}  // namespace tuned_groupby::detail
