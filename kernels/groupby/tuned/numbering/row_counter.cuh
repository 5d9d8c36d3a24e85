// Counts the rows of each group in shared memory where it can, since L2 is busy enough with the key table.
#pragma once

#include "../primitives.cuh"

namespace tuned_groupby::detail {

/// The first numbers, which the frequent keys have, get a word each. The next get a byte, so that a block has room
/// for over 100,000 of them, and the rest are counted in global memory.
struct row_counter {
  static constexpr u32 word_groups = 508;  // the greatest multiple of 4 that leaves a word for number 0
  static constexpr u32 word_bytes = 2048;  // words for twice as many keys as a sample can call frequent

  u32* group_sizes;
  u32 byte_groups;  // a multiple of 16

  __device__ void clear() const {
    fill(dynamic_shared<uint4>(), (word_bytes + byte_groups) / 16, {}, threadIdx.x, blockDim.x);
  }

  /// A whole warp calls it, each lane with the numbers of some adjacent rows.
  template <int Count>
  __device__ void count(const u32 (&numbers)[Count]) const {
    const bool in_runs = __any_sync(all_lanes, numbers[0] > word_groups && numbers[0] == numbers[Count - 1]) != 0;
#pragma unroll
    for (const u32 number : numbers) {
      const u32 rows = in_runs ? run_from_here(number) : 1;
      if (number <= word_groups) {
        atomicAdd(words() + number, 1);
      } else if (rows != 0 && number <= word_groups + byte_groups) {
        count_in_byte(number - 1 - word_groups, rows);
      } else if (rows != 0) {
        atomicAdd(group_sizes + number - 1, rows);
      }
    }
  }

  /// `groups` is at least the greatest number that this block counted.
  __device__ void flush(u32 groups) const {
    const auto add = [&](u32 group, u32 rows) {
      if (rows != 0) { atomicAdd(group_sizes + group, rows); }
    };
    if (threadIdx.x < word_groups) { add(threadIdx.x, words()[threadIdx.x + 1]); }
    // A warp skips 128 empty bytes at once: on sorted input, a block has met few of the groups.
    const u32 used = min(divide_up(groups - min(groups, word_groups), 4) * 4, byte_groups);
    for (u32 first = threadIdx.x * 4; first - lane() * 4 < used; first += blockDim.x * 4) {
      if (__all_sync(all_lanes, first >= used || words()[(word_bytes + first) / 4] == 0) != 0) { continue; }
#pragma unroll
      for (u32 i = 0; i < 4; ++i) {
        const u32 index = first - lane() * 3 + i * warp_size;
        if (index < used) { add(word_groups + index, bytes()[index]); }
      }
    }
  }

 private:
  __device__ static u32* words() { return dynamic_shared<u32>(); }
  __device__ static u8* bytes() { return dynamic_shared<u8>() + word_bytes; }

  /// The first lane of a run counts for all of it, which keeps sorted input from queueing at one counter.
  __device__ static u32 run_from_here(u32 number) {
    const bool first = __shfl_up_sync(all_lanes, number, 1) != number || lane() == 0;
    const u32 later_runs = __ballot_sync(all_lanes, first) >> lane() >> 1U;
    if (!first) { return 0; }
    return later_runs != 0 ? __ffs(later_runs) : warp_size - lane();
  }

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
