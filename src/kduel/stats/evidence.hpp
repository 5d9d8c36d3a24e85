// A sign test that may be looked at after every observation. docs/method.md has the reasoning.
#pragma once

#include <kduel/stats/verdict.hpp>

#include <cstddef>
#include <span>

namespace kduel {

/// The evidence that the median lies beyond a bound, when `s` of `n` observations do.
/// If it does not, the chance that this ever reaches x is at most 1 / x.
double evidence(std::size_t n, std::size_t s);

/// The least `s` whose evidence reaches `level`, or n + 1 if none does.
std::size_t critical_count(std::size_t n, double level);

/// The least `n` at which `level` can be reached at all.
std::size_t least_observations(double level);

/// The two order statistics between which the median lies, at each end with evidence 1 / error_rate.
std::optional<interval> median_interval(std::span<const double> sorted);

}  // namespace kduel
