// The places where a series of stored times changes its level.
#pragma once

#include <kduel/stats/paired.hpp>

#include <vector>

namespace kduel {

struct level_step {
  std::size_t at = 0;  // the first time on the new level
  double before_s = 0;
  double after_s = 0;
};

/// Steps that are beyond both the threshold and the series' own noise, in order. A single odd time is no step.
/// `test.comparisons` is the number of series, among all of which a false step has the chance error_rate.
std::vector<level_step> find_steps(std::span<const double> times, paired_test test);

}  // namespace kduel
