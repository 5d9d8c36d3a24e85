// The rules that give a sample its bin. Each returns `bins` for a sample that is not counted.
#pragma once

#include "plan.hpp"

#include <cuda_runtime.h>

#include <limits>
#include <type_traits>

namespace tuned_histogram {

/// Levels of narrow integers are int, so that the last bin can hold the type's largest value.
template <class Sample>
using level_t = decltype(+Sample{});

/// The last index in [low, high] at which `holds` is true. It must be true at `low`, where it is not called.
template <class Predicate>
__device__ u32 last_where(u32 low, u32 high, Predicate holds) {
  while (low < high) {
    const u32 middle = (low + high + 1) / 2;
    if (holds(middle)) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

template <class Level>
class even_rule;

/// Multiplies by bins / span, rounded up to two words of fraction. That errs by less than 1 / span, so it is exact.
template <class Level>
  requires std::is_integral_v<Level>
class even_rule<Level> {
 public:
  static constexpr bool searches = false;

  static bool accepts(Level lower, Level upper, u32 /*bins*/) { return lower < upper; }

  even_rule(Level lower, Level upper, u32 bins)
      : lower_(lower), span_(word(upper) - word(lower)), whole_(bins / span_) {
    const pair first = pair{bins % span_} << word_bits;
    const pair second = (first % span_) << word_bits;
    const pair fraction = ((first / span_) << word_bits) + second / span_ + 1;
    high_ = static_cast<word>(fraction >> word_bits);
    low_ = static_cast<word>(fraction);
  }

  __device__ u32 operator()(Level sample) const {
    const word offset = min(word(sample) - lower_, span_);
    const pair product = pair{offset} * high_ + ((pair{offset} * low_) >> word_bits);
    return static_cast<u32>(offset) * whole_ + static_cast<u32>(product >> word_bits);
  }

 private:
  using word = std::make_unsigned_t<Level>;
  using pair = std::conditional_t<sizeof(word) == sizeof(u32), u64, __uint128_t>;
  static constexpr u32 word_bits = 8 * sizeof(word);

  word lower_;
  word span_;
  u32 whole_;
  word high_;
  word low_;
};

template <class Level>
  requires std::is_floating_point_v<Level>
class even_rule<Level> {
 public:
  static constexpr bool searches = false;

  static bool accepts(Level lower, Level upper, u32 bins) {
    const Level scale = even_rule(lower, upper, bins).scale_;
    return scale > 0 && scale <= std::numeric_limits<Level>::max();
  }

  even_rule(Level lower, Level upper, u32 bins)
      : lower_(lower), upper_(upper), scale_(static_cast<Level>(bins) / (upper - lower)), bins_(bins) {}

  __device__ u32 operator()(Level sample) const {
    const bool counted = sample >= lower_ && sample < upper_;
    return counted ? min(static_cast<u32>((sample - lower_) * scale_), bins_ - 1) : bins_;
  }

 private:
  Level lower_;
  Level upper_;
  Level scale_;
  u32 bins_;
};

/// A binary search of the levels in global memory. The fast paths narrow it with a level_table.
template <class Level>
struct range_rule {
  static constexpr bool searches = true;

  const Level* levels;
  u32 bins;

  __device__ u32 operator()(Level sample) const {
    if (!(sample >= __ldg(levels))) { return bins; }
    return last_where(0, bins, [&](u32 i) { return __ldg(levels + i) <= sample; });
  }
};

}  // namespace tuned_histogram
