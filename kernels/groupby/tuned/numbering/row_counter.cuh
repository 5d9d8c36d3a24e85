// Counts the rows of each group in shared memory where it can, since L2 is busy enough with the key table.
#pragma once

#include "../primitives.cuh"
#include "numbering_plan.hpp"

namespace tuned_groupby::detail {

/// The first numbers, which the frequent keys have, get a word each. The next get a byte, so that a block has room
/// for over 100,000 of them, or else one bit each, which pairs up rows and so halves the atomics of a million. The rest
/// are counted in global memory.
struct row_counter {
  static constexpr u32 word_bytes = 2048;  // words for twice as many keys as a sample can call frequent

  u32* group_sizes;
  u8* memory;
  u32 size;  // the bytes after the words; a multiple of 16
  bool in_bits;

  [[nodiscard]] __device__ u8* end() const { return bytes() + size; }

  __device__ void clear() const {
    fill(reinterpret_cast<uint4*>(memory), (word_bytes + size) / 16, {}, threadIdx.x, blockDim.x);
  }

  /// A whole warp calls it, each lane with the numbers of some adjacent rows.
  template <int Count>
  __device__ void count(const u32 (&numbers)[Count]) const {
    const bool in_runs = __any_sync(all_lanes, numbers[0] > word_groups && numbers[0] == numbers[Count - 1]) != 0;
#pragma unroll
    for (const u32 number : numbers) {
      u32 rows = in_runs ? run_from_here(number) : 1;
      const u32 index = number - 1 - word_groups;
      if (number <= word_groups) {
        atomicAdd(words() + number, 1);
      } else if (rows != 0 && !in_bits && index < size) {
        count_in_byte(index, rows);
      } else {
        if (in_bits && index / 8 < size && rows % 2 != 0) { rows += toggle(index) ? 1 : -1; }
        if (rows != 0) { atomicAdd(group_sizes + number - 1, rows); }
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
    const u32 bits = in_bits ? 1 : 8;
    // Whole words, since a byte may have carried into that of a group that has no rows yet.
    const u32 used_words = min(divide_up(groups - min(groups, word_groups), 32 / bits), size / 4);
    for (u32 first = threadIdx.x - lane(); first < used_words; first += blockDim.x) {
      if (__all_sync(all_lanes, first + lane() >= used_words || packed_words()[first + lane()] == 0) != 0) { continue; }
      const u32 end = min(first + warp_size, used_words) * (32 / bits);
#pragma unroll 4
      for (u32 index = first * (32 / bits) + lane(); index < end; index += warp_size) {
        add(word_groups + index, (bytes()[index * bits / 8] >> (index * bits % 8)) & ((1U << bits) - 1));
      }
    }
  }

 private:
  [[nodiscard]] __device__ u32* words() const { return reinterpret_cast<u32*>(memory); }
  [[nodiscard]] __device__ u8* bytes() const { return memory + word_bytes; }
  [[nodiscard]] __device__ u32* packed_words() const { return reinterpret_cast<u32*>(bytes()); }

  /// Returns whether the bit was set.
  [[nodiscard]] __device__ bool toggle(u32 index) const {
    return has_bit(atomicXor(packed_words() + index / 32, 1U << (index % 32)), index % 32);
  }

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
    u32 before = atomicAdd(packed_words() + index / 4, rows << shift) >> shift;
    for (; (before & 0xffU) + rows > 0xffU; before >>= 8U, rows = 1) {
      atomicAdd(group_sizes + word_groups + index, 0x100U);
      if (++index % 4 == 0) { return; }
      atomicSub(group_sizes + word_groups + index, 1U);
    }
  }
};

}  // namespace tuned_groupby::detail
