// Finds a sample's bin among more levels than a level_table has room for, in under a byte of table for each bin.
//
// A cell has 16 notches. Its entry has a bit for each notch that holds a level, above the number of levels in earlier
// cells, so counting bits gives the last level up to the sample's notch. Where a level lies within its cell is kept in
// the upper bits of its bin's counter, and decides for a sample in the same notch. A notch with several levels, or a
// position too coarse to tell a sample from a level, leads to a short binary search instead.
#pragma once

#include "level_table.cuh"

namespace tuned_histogram::detail {

template <class Level>
class compact_table {
 public:
  /// The whole block builds it in entries[0..cells] and in the rule's `counters`, which it has filled with zeros.
  __device__ compact_table(range_rule<Level> rule, u32* counters, u32* entries, u32 cells)
      : rule_(rule), counters_(counters), entries_(entries), positions_(level(0), level(rule.bins), cells) {
    block_fill(entries, cells + 1, 0);
    __syncthreads();
#pragma unroll 4
    for (u32 i = 1 + threadIdx.x; i < rule.bins; i += blockDim.x) {
      const u32 position = threshold(level(i));
      counters[i] = within_cell(position);
      mark(position);
    }
    __syncthreads();
    block_scan(
        cells + 1, [=](u32 cell) { return entries[cell] & bin_mask; },
        [=](u32 cell, u32 before, u32 own) { entries[cell] += before - own; });
  }

  /// The bin of each sample, or `bins` for one outside them. No branch parts the quick lookups, so they overlap.
  template <class Sample, u32 Count>
  __device__ void find(const Sample (&samples)[Count], u32 (&bins)[Count]) const {
    bool unsure[Count];
    bool any_unsure = false;
#pragma unroll
    for (u32 j = 0; j < Count; ++j) {
      const u32 position = coarse(positions_.of(samples[j]));
      const u32 entry = entries_[position >> cell_bits];
      const u32 marks = entry >> notch_bit(position);
      const u32 last = (entry & bin_mask) + __popc(marks);
      const u32 from = (marks & 1U) != 0 ? from_of(last) : 0;
      const u32 bin = last - (within_cell(position) < from ? 1 : 0);
      bins[j] = positions_.covers(samples[j]) ? bin : rule_.bins;
      unsure[j] = entry >= crowded;
      unsure[j] |= from == within_cell(position);
      any_unsure |= unsure[j];
    }
    if (any_unsure) [[unlikely]] {
#pragma unroll
      for (u32 j = 0; j < Count; ++j) {
        if (unsure[j] && positions_.covers(samples[j])) { bins[j] = search(samples[j]); }
      }
    }
  }

  /// Leaves only counts in the counters. The whole block calls it, once it has passed a barrier after the last sample.
  __device__ void erase() const {
    for (u32 i = threadIdx.x; i < rule_.bins; i += blockDim.x) { counters_[i] &= count_mask; }
    __syncthreads();
  }

 private:
  static constexpr u32 bin_mask = most_compact_bins;
  static constexpr u32 crowded = ~bin_mask;  // every notch marked
  static constexpr u32 count_mask = (1U << compact_count_bits) - 1;
  /// The lowest bit of a position that a counter has room for.
  static constexpr u32 unit = 1U << (compact_count_bits - cell_bits);

  /// An odd number of units, which leaves even ones for thresholds that no sample can tie with.
  __device__ static u32 coarse(u32 position) { return (position & -unit) | unit; }
  __device__ static u32 within_cell(u32 position) { return position << cell_bits; }
  /// The first notch has the highest bit.
  __device__ static u32 notch_bit(u32 position) {
    return 31 - (position & fraction_mask) / ((fraction_mask + 1) / cell_notches);
  }

  __device__ Level level(u32 index) const { return __ldg(rule_.levels + index); }

  /// Where a bin starts within its cell. Other warps change only the lower bits meanwhile. The load is not volatile,
  /// since a loop with a volatile load lets a warp split for good.
  __device__ u32 from_of(u32 bin) const { return counters_[bin] & ~count_mask; }

  /// The position from which samples are at least `value`. It is odd if smaller samples share it.
  __device__ u32 threshold(Level value) const {
    const u32 at = coarse(positions_.of(value));
    return at == coarse(positions_.just_below(value)) ? at : at - unit;
  }

  __device__ void mark(u32 position) const {
    u32* entry = entries_ + (position >> cell_bits);
    const u32 notch = 1U << notch_bit(position);
    atomicAdd(entry, 1U);
    if ((atomicOr(entry, notch) & notch) != 0) { atomicOr(entry, crowded); }
  }

  __device__ u32 search(Level sample) const {
    const u32 position = coarse(positions_.of(sample));
    const u32* entry = entries_ + (position >> cell_bits);
    return last_where(entry[0] & bin_mask, entry[1] & bin_mask, [&](u32 i) {
      const u32 from = from_of(i);
      return from == within_cell(position) ? level(i) <= sample : from < within_cell(position);
    });
  }

  range_rule<Level> rule_;
  u32* counters_;
  u32* entries_;
  positions<Level> positions_;
};

}  // namespace tuned_histogram::detail
