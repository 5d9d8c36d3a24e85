// Counts the rows of each group in shared memory where it can, since L2 is busy enough with the key table.
#pragma once

#include "primitives.cuh"

namespace tuned_groupby::detail {

/// The first numbers, which the frequent keys have, get a word each. The next get a byte, so that a block has room
/// for over 100,000 of them, and the rest are counted in global memory.
struct row_counter {
  static constexpr u32 word_groups = 508;  // a multiple of 4, like `byte_groups`
  static constexpr u32 word_bytes = 2048;

  u32* group_sizes;
  u32 byte_groups;

  __device__ void clear() const { fill(words(), (word_bytes + byte_groups) / 4, 0U, threadIdx.x, blockDim.x); }

  /// A whole warp calls it.
  __device__ void count(u32 number) const {
    if (number <= word_groups) { atomicAdd(words() + number, 1); }
    if (__all_sync(all_lanes, number <= word_groups)) { return; }

    // The first lane of a run counts for all of it, which keeps sorted input from queueing at one counter.
    const bool first = __shfl_up_sync(all_lanes, number, 1) != number || lane() == 0;
    const u32 later_runs = __ballot_sync(all_lanes, first) >> lane() >> 1U;
    if (!first || number <= word_groups) { return; }
    const u32 rows = later_runs != 0 ? __ffs(later_runs) : warp_size - lane();
    if (number <= word_groups + byte_groups) {
      count_in_byte(number - 1 - word_groups, rows);
    } else {
      atomicAdd(group_sizes + number - 1, rows);
    }
  }

  /// `groups` is at least the greatest number that this block counted.
  __device__ void flush(u32 groups) const {
    const u32 used = min(divide_up(groups, 4) * 4, word_groups + byte_groups);
    for (u32 group = threadIdx.x; group < used; group += blockDim.x) {
      const u32 rows = group < word_groups ? words()[group + 1] : bytes()[group - word_groups];
      if (rows != 0) { atomicAdd(group_sizes + group, rows); }
    }
  }

 private:
  __device__ static u32* words() { return dynamic_shared<u32>(); }
  __device__ static u8* bytes() { return dynamic_shared<u8>() + word_bytes; }

  /// A byte that overflows carries into its neighbour. The thread that caused it puts both right in global memory.
  __device__ void count_in_byte(u32 index, u32 rows) const {
    const u32 shift = index % 4 * 8;
    u32 before = atomicAdd(reinterpret_cast<u32*>(bytes()) + index / 4, rows << shift) >> shift;
    for (; (before & 0xffU) + rows > 0xffU; before >>= 8U, rows = 1) {
      atomicAdd(group_sizes + word_groups + index, 0x100U);
      if (++index % 4 == 0) { return; }
      atomicSub(group_sizes + word_groups + index, 1U);
    }
  }
};

}  // namespace tuned_groupby::detail
