// What the kernels hand on to each other in scratch memory.
#pragma once

#include "key_table.cuh"

namespace tuned_groupby::detail {

constexpr u32 few_table_slots = 2048;
constexpr u32 launch_columns = 64;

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
  u32 tiles_taken[launch_columns];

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

/// Rows are numbered in whole tiles, none of which is larger than this.
constexpr u32 number_padding = 8192;

}  // namespace tuned_groupby::detail
