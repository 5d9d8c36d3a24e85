// Counts the rows of each group in shared memory where it can, since L2 is busy enough with the key table.
#pragma once

#include "../primitives.cuh"
#include "numbering_plan.hpp"

namespace tuned_groupby::detail {

/// The first numbers, which the frequent keys have, get a word each. The next get a byte, so that a block has room
/// for over 100,000 of them, or else one bit each, which pairs up rows and so halves the atomics of a million. The rest
/// are counted in global memory.
struct row_counter : counter_plan {
  u32* group_sizes;
  u8* memory;

  [[nodiscard]] __device__ u8* end() const { return memory + all_bytes(); }

  __device__ void clear() const {
    fill(reinterpret_cast<uint4*>(memory), all_bytes() / sizeof(uint4), {}, threadIdx.x, blockDim.x);
  }

  /// A whole warp calls it, each lane with the numbers of some adjacent rows.
  template <int Count>
  __device__ void count(const u32 (&numbers)[Count]) const {
    u32 greatest = 0;
#pragma unroll
    for (const u32 number : numbers) {
      if (number <= word_groups) { atomicAdd(words() + number, 1); }
      greatest = max(greatest, number);
    }
    if (__all_sync(all_lanes, greatest <= word_groups) != 0) { return; }

    // Each step takes all the rows before the next begins, so that their atomics overlap.
    u32 rows[Count];
#pragma unroll
    for (u32& each : rows) { each = 1; }
    if (__any_sync(all_lanes, numbers[0] > word_groups && numbers[0] == numbers[Count - 1]) != 0) {
#pragma unroll
      for (int i = 0; i < Count; ++i) { rows[i] = run_from_here(numbers[i]); }
    }
#pragma unroll
    for (int i = 0; i < Count; ++i) { rows[i] = numbers[i] <= word_groups ? 0 : rows[i]; }
    if (in_bits) {
      pair_up(numbers, rows);
    } else {
      count_in_bytes(numbers, rows);
    }
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      if (rows[i] != 0) { atomicAdd(group_sizes + numbers[i] - 1, rows[i]); }
    }
  }

  /// `groups` is at least the greatest number that this block counted.
  __device__ void flush(u32 groups) const {
    const auto add = [&](u32 group, u32 rows) {
      if (rows != 0) { atomicAdd(group_sizes + group, rows); }
    };
    for (u32 group = threadIdx.x; group < min(groups, word_groups); group += blockDim.x) {
      add(group, words()[group + 1]);
    }
    // A warp skips 128 empty bytes at once: on sorted input, a block has met few of the groups.
    const u32 bits = in_bits ? 1 : 8;
    // Whole words, since a byte may have carried into that of a group that has no rows yet.
    const u32 used_words = min(divide_up(groups - min(groups, word_groups), 32 / bits), packed_bytes / 4);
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
  [[nodiscard]] __device__ u8* bytes() const { return memory + word_bytes(); }
  [[nodiscard]] __device__ u32* packed_words() const { return reinterpret_cast<u32*>(bytes()); }

  [[nodiscard]] __device__ u32 index_of(u32 number) const { return number - 1 - word_groups; }

  /// Makes each of `rows` even, by leaving a row in its group's bit or taking the one that is there.
  template <int Count>
  __device__ void pair_up(const u32 (&numbers)[Count], u32 (&rows)[Count]) const {
    bool odd[Count];
    u32 before[Count] = {};
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const u32 index = index_of(numbers[i]);
      odd[i] = index / 8 < packed_bytes && rows[i] % 2 != 0;
      if (odd[i]) { before[i] = atomicXor(packed_words() + index / 32, 1U << (index % 32)); }
    }
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      if (odd[i]) { rows[i] += has_bit(before[i], index_of(numbers[i]) % 32) ? 1 : -1; }
    }
  }

  /// Takes out of `rows` those whose groups have a byte.
  template <int Count>
  __device__ void count_in_bytes(const u32 (&numbers)[Count], u32 (&rows)[Count]) const {
    u32 taken[Count];
    u32 before[Count] = {};
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const u32 index = index_of(numbers[i]);
      taken[i] = index < packed_bytes ? rows[i] : 0;
      rows[i] -= taken[i];
      if (taken[i] != 0) { before[i] = atomicAdd(packed_words() + index / 4, taken[i] << (index % 4 * 8)); }
    }
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const u32 index = index_of(numbers[i]);
      mend_carries(index, before[i] >> (index % 4 * 8), taken[i]);
    }
  }

  /// The first lane of a run counts for all of it, which keeps sorted input from queueing at one counter.
  __device__ static u32 run_from_here(u32 number) {
    const bool first = __shfl_up_sync(all_lanes, number, 1) != number || lane() == 0;
    const u32 later_runs = __ballot_sync(all_lanes, first) >> lane() >> 1U;
    if (!first) { return 0; }
    return later_runs != 0 ? __ffs(later_runs) : warp_size - lane();
  }

  /// A byte that overflows carries into its neighbour. The thread that caused it puts both right in global memory.
  __device__ void mend_carries(u32 index, u32 before, u32 rows) const {
#pragma unroll 1
    for (; (before & 0xffU) + rows > 0xffU; before >>= 8U, rows = 1) {
      atomicAdd(group_sizes + word_groups + index, 0x100U);
      if (++index % 4 == 0) { return; }
      atomicSub(group_sizes + word_groups + index, 1U);
    }
  }
};

}  // namespace tuned_groupby::detail
