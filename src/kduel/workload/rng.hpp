// Random numbers that depend only on a seed and an element's index, so host and device, in any order, agree.
#pragma once

#include <kduel/workload/abi.hpp>

namespace kduel {

/// The SplitMix64 finaliser: a bijection that spreads every bit over all 64.
KDUEL_ANYWHERE constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31U);
}

class rng {
 public:
  KDUEL_ANYWHERE constexpr rng(std::uint64_t seed, std::uint64_t index)
      : shared_(mix(seed + stride)), index_(index), state_(mix(shared_ + index * stride)) {}

  /// The element being generated.
  [[nodiscard]] KDUEL_ANYWHERE constexpr std::uint64_t index() const { return index_; }

  /// Random bits that are the same for every element, and change with the seed.
  [[nodiscard]] KDUEL_ANYWHERE constexpr std::uint64_t shared() const { return shared_; }

  KDUEL_ANYWHERE constexpr std::uint64_t bits() { return mix(state_ += stride); }

  /// A whole number in [0, bound).
  template <class Integer>
    requires std::is_integral_v<Integer>
  KDUEL_ANYWHERE constexpr Integer below(Integer bound) {
    return static_cast<Integer>((static_cast<__uint128_t>(bits()) * static_cast<std::uint64_t>(bound)) >> 64U);
  }

  /// A real number in [0, 1).
  KDUEL_ANYWHERE constexpr double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }

  /// A normally distributed number, by the Box-Muller transform. Host and device may differ in its last bits.
  KDUEL_ANYWHERE double normal(double mean = 0, double deviation = 1) {
    const double above_zero = 1 - uniform();
    const double half_turns = 2 * uniform();
#ifdef __CUDA_ARCH__
    return mean + deviation * sqrt(-2 * log(above_zero)) * cospi(half_turns);
#else  // built-ins, since <cmath> is slow to compile
    constexpr double pi = 3.141592653589793;
    return mean + deviation * __builtin_sqrt(-2 * __builtin_log(above_zero)) * __builtin_cos(pi * half_turns);
#endif
  }

  KDUEL_ANYWHERE constexpr bool chance(double probability) { return uniform() < probability; }

 private:
  static constexpr std::uint64_t stride = 0x9e3779b97f4a7c15ULL;
  std::uint64_t shared_;
  std::uint64_t index_;
  std::uint64_t state_;
};

}  // namespace kduel
