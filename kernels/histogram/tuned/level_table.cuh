// Finds a sample's bin among uneven levels with one read of shared memory.
//
// A sample's position is a 16.16 fixed-point number that never falls as the sample rises; its whole part is its cell.
// A cell's entry is made so that entry + position has the bin in its upper half: the lower half carries exactly at the
// one level inside the cell. A cell with several levels, or a position too coarse to tell a sample from a level, leads
// to a short binary search instead.
#pragma once

#include "block.cuh"

namespace tuned_histogram::detail {

inline constexpr u32 cell_bits = 16;
inline constexpr u32 fraction_mask = (1U << cell_bits) - 1;

/// Positions are odd, which leaves even numbers for thresholds that no sample can tie with.
template <class Level>
class positions;

template <class Level>
  requires std::is_integral_v<Level>
class positions<Level> {
 public:
  __device__ positions(Level lower, Level upper, u32 cells)
      : lower_(lower), span_(lower < upper ? word(upper) - word(lower) : 0) {
    if constexpr (sizeof(word) > sizeof(u32)) { shift_ = max(32 - __clzll(static_cast<long long>(span_)), 0); }
    // The conversion saturates, at one cell a value.
    scale_ = __float2uint_rz(static_cast<float>(cells - 1) * 0x1p32F / (static_cast<float>(span_ >> shift_) + 1));
  }

  __device__ bool covers(Level sample) const { return word(sample) - lower_ < span_; }

  __device__ u32 of(Level sample) const {
    const auto offset = static_cast<u32>(min(word(sample) - lower_, span_) >> shift_);
    return static_cast<u32>((u64{offset} * scale_ + (1U << 31U)) >> cell_bits) | 1U;
  }

  __device__ u32 just_below(Level level) const { return of(static_cast<Level>(word(level) - 1)); }

 private:
  using word = std::make_unsigned_t<Level>;

  word lower_;
  word span_;
  u32 shift_ = 0;
  u32 scale_;
};

template <class Level>
  requires std::is_floating_point_v<Level>
class positions<Level> {
 public:
  __device__ positions(Level lower, Level upper, u32 cells)
      : lower_(lower), upper_(upper), scale_(1 / (upper - lower)), top_(static_cast<float>((cells - 1) << cell_bits)) {}

  __device__ bool covers(Level sample) const { return sample >= lower_ && sample < upper_; }

  /// Saturation also turns the NaN that infinite levels give into 0.
  __device__ u32 of(Level sample) const {
    return __float2uint_rz(__saturatef(static_cast<float>((sample - lower_) * scale_)) * top_) | 1U;
  }

  __device__ u32 just_below(Level level) const { return of(nextafter(level, static_cast<Level>(-INFINITY))); }

 private:
  Level lower_;
  Level upper_;
  Level scale_;
  float top_;
};

template <class Level>
class level_table {
 public:
  /// The whole block builds it in entries[0..cells], for `bins` bins that each join 2^step_bits of the rule's.
  __device__ level_table(range_rule<Level> rule, u32 bins, u32 step_bits, u32* entries, u32 cells)
      : levels_(rule.levels),
        bins_(bins),
        step_bits_(step_bits),
        entries_(entries),
        positions_(level(0), __ldg(levels_ + min(bins << step_bits, rule.bins)), cells) {
    block_fill(entries, cells + 1, 0);
    __syncthreads();
    for (u32 i = 1 + threadIdx.x; i < bins; i += blockDim.x) { mark(threshold(level(i))); }
    __syncthreads();
    block_scan(
        cells + 1, [=](u32 cell) { return bin_field(entries[cell]); },
        [=](u32 cell, u32 before, u32 own) {
          const u32 marks = entries[cell];
          const u32 inside = (marks & crowded) != 0 ? crowded : marks & fraction_mask;
          entries[cell] = inside + ((before + own - cell) << cell_bits);
        });
  }

  /// The bin, or `bins` for a sample outside them.
  __device__ u32 operator()(Level sample) const {
    const u32 position = positions_.of(sample);
    const u32 cell = position >> cell_bits;
    const u32 sum = entries_[cell] + position;
    const bool covered = positions_.covers(sample);
    if (covered && ((sum & crowded) != 0 || (sum & fraction_mask) == 0)) [[unlikely]] {
      return last_where(first_bin(cell), first_bin(cell + 1), [&](u32 i) { return level(i) <= sample; });
    }
    return covered ? sum >> cell_bits : bins_;
  }

 private:
  static constexpr u32 crowded = 1U << 31U;

  __device__ static u32 bin_field(u32 entry) { return (entry & ~crowded) >> cell_bits; }
  __device__ u32 first_bin(u32 cell) const { return bin_field(entries_[cell] + (cell << cell_bits)); }
  __device__ Level level(u32 index) const { return __ldg(levels_ + (index << step_bits_)); }

  /// The position from which samples are at least `value`: the cell's start if possible, and odd if it is shared.
  __device__ u32 threshold(Level value) const {
    const u32 at = positions_.of(value);
    const u32 below = positions_.just_below(value);
    if ((at ^ below) > fraction_mask) { return at & ~fraction_mask; }
    return at == below ? at : at - 1;
  }

  /// Counts a level in the first cell that lies wholly above it, and notes it in the cell that it cuts.
  __device__ void mark(u32 position) const {
    u32* entry = entries_ + (position >> cell_bits);
    const u32 to_next_cell = -position & fraction_mask;
    atomicAdd(to_next_cell == 0 ? entry : entry + 1, 1U << cell_bits);
    if (to_next_cell != 0 && (atomicOr(entry, to_next_cell) & fraction_mask) != 0) { atomicOr(entry, crowded); }
  }

  const Level* levels_;
  u32 bins_;
  u32 step_bits_;
  u32* entries_;
  positions<Level> positions_;
};

/// The table for the rule's bins [first, first + width).
template <class Level>
__device__ level_table<Level> table_of_slice(range_rule<Level> rule, u32 first, u32 width, u32* entries, u32 cells) {
  return {{rule.levels + first, width}, width, 0, entries, cells};
}

}  // namespace tuned_histogram::detail
