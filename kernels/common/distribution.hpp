// The `distribution` axis that the bundled workloads share.
#pragma once

#include <kduel/workload.hpp>

#include <cmath>

namespace kduel::kernels {

enum class distribution { uniform, zipf, hot, constant, sorted, and5, cyclic };

/// The names of `distribution`, in order, for `kduel::axis::of`.
inline const axis::values distribution_names = {"uniform", "zipf", "hot", "constant", "sorted", "and5", "cyclic"};

/// Draws element `random.index()` of `count` from the whole numbers in [0, choices).
/// Which values are the common ones changes with the seed, so that no answer can be carried over between seeds.
KDUEL_ANYWHERE inline std::uint64_t draw(distribution shape, rng& random, std::uint64_t count, std::uint64_t choices) {
  // Multiplying by a prime permutes the choices, which keeps the common ones from being neighbours.
  const auto scatter = [&](std::uint64_t rank) {
    constexpr std::uint64_t prime = 11400714819323198549ULL;
    return static_cast<std::uint64_t>((static_cast<__uint128_t>(rank) * (prime % choices) + random.shared()) % choices);
  };
  switch (shape) {
    case distribution::uniform: return random.below(choices);
    case distribution::zipf: {  // exponent 1, by the continuous inverse of its cumulative distribution
      const auto rank = static_cast<std::uint64_t>(::pow(static_cast<double>(choices) + 1, random.uniform()) - 1);
      return scatter(rank < choices ? rank : choices - 1);
    }
    case distribution::hot: return random.chance(0.9) ? scatter(0) : random.below(choices);
    case distribution::constant: return scatter(0);
    case distribution::sorted: {  // equal runs, shifted by a seeded part of one run
      const __uint128_t position = static_cast<__uint128_t>(random.index()) * choices + random.shared() % count;
      const auto value = static_cast<std::uint64_t>(position / count);
      return value < choices ? value : choices - 1;
    }
    case distribution::cyclic:  // the index modulo the choices, from a seeded start
      return static_cast<std::uint64_t>((static_cast<__uint128_t>(random.index()) + random.shared()) % choices);
    case distribution::and5: break;
  }
  std::uint64_t value = random.below(choices);  // the bitwise AND of five uniform draws, as in CUB's benchmarks
  for (int i = 1; i < 5; ++i) { value &= random.below(choices); }
  return value;
}

}  // namespace kduel::kernels
