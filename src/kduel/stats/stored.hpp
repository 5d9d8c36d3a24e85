// Verdicts between stored results, where the unit is a whole run.
#pragma once

#include <kduel/stats/paired.hpp>

#include <vector>

namespace kduel {

/// How far identical code moves between processes.
inline constexpr double between_runs_allowance = 0.05;

/// With fewer baseline runs than this, their spread says too little.
inline constexpr std::size_t runs_for_prediction = 5;

/// The value that Student's t exceeds with probability `tail`, which is under one half.
double student_quantile(double tail, std::size_t degrees_of_freedom);

/// Of a set of times.
struct moments {
  double mean_s = 0;
  double deviation_s = 0;  // the standard deviation; 0 for a single time
  std::size_t count = 0;
};

moments moments_of(std::span<const double> times);

/// Of two sets taken together.
moments pooled(const moments& first, const moments& second);

/// What a file says of one side's time.
struct stored_times {
  std::vector<double> runs;  // one positive time for each process
  moments samples;
  bool samples_are_spread = false;  // the file's time is no surer than the mean of its samples, as with repetitions
};

/// `total_ratio` is the least that the ratio of the means can be, and is absent unless that is above 1.
finding judge_stored(const stored_times& before, const stored_times& now, paired_test test);

/// Whether an undecided finding of judge_stored is too slow to let pass.
bool shows_large_slowdown(const finding& found, double threshold);

}  // namespace kduel
