// Verdicts between stored results, where the unit is a whole run.
#pragma once

#include <kduel/stats/paired.hpp>

namespace kduel {

/// How far identical code moves between processes.
inline constexpr double between_runs_allowance = 0.05;

/// With fewer baseline runs than this, their spread says too little.
inline constexpr std::size_t runs_for_prediction = 5;

/// The value that Student's t exceeds with probability `tail`, which is under one half.
double student_quantile(double tail, std::size_t degrees_of_freedom);

/// Each number is one run's median time, and is positive.
finding judge_runs(std::span<const double> old_runs, std::span<const double> new_runs, paired_test test);

}  // namespace kduel
