#include <kduel/stats/stored.hpp>

#include <cmath>
#include <numbers>

namespace kduel {

namespace {
/// P(|t| < sqrt(degrees) tan(angle)), by the finite series for whole degrees of freedom.
double central_probability(double angle, std::size_t degrees) {
  const double cosine = std::cos(angle);
  const bool odd = degrees % 2 == 1;
  double sum = 0;
  double term = odd ? cosine : 1;
  for (std::size_t power = degrees % 2; power + 2 <= degrees; power += 2) {
    sum += term;
    term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
  }
  return odd ? (angle + std::sin(angle) * sum) * 2 / std::numbers::pi : std::sin(angle) * sum;
}

double mean_log(std::span<const double> times) {
  double sum = 0;
  for (const double time : times) { sum += std::log(time); }
  return sum / static_cast<double>(times.size());
}

/// How far, as a log ratio, the mean of `new_count` further runs of the old code may lie from the old mean.
double prediction_margin(std::span<const double> old_runs, std::size_t new_count, paired_test test) {
  const double mean = mean_log(old_runs);
  const auto n = static_cast<double>(old_runs.size());
  double squares = 0;
  for (const double time : old_runs) { squares += std::pow(std::log(time) - mean, 2); }
  return student_quantile(1 / test.strict_level(), old_runs.size() - 1) *
         std::sqrt(squares / (n - 1) * (1 / n + 1 / static_cast<double>(new_count)));
}
}  // namespace

double student_quantile(double tail, std::size_t degrees_of_freedom) {
  double low = 0;
  double high = std::numbers::pi / 2;
  for (int step = 0; step < 40; ++step) {
    const double middle = (low + high) / 2;
    (central_probability(middle, degrees_of_freedom) < 1 - 2 * tail ? low : high) = middle;
  }
  return std::sqrt(static_cast<double>(degrees_of_freedom)) * std::tan(low);
}

finding judge_runs(std::span<const double> old_runs, std::span<const double> new_runs, paired_test test) {
  const double change = mean_log(new_runs) - mean_log(old_runs);
  const double bound = std::log1p(test.threshold);
  const double allowed = std::log1p(test.threshold + between_runs_allowance);

  finding found{.speedup = std::exp(-change)};
  double decisive = allowed;
  if (old_runs.size() >= runs_for_prediction) {
    const double margin = prediction_margin(old_runs, new_runs.size(), test);
    const auto speedup_at = [](double log_ratio) { return std::exp(-std::fmax(std::fmin(log_ratio, 700), -700)); };
    found.speedup_interval = interval{speedup_at(change + margin), speedup_at(change - margin)};
    decisive = bound + margin;
  }
  if (std::abs(change) > decisive) {
    found.verdict = change > 0 ? verdict::slower : verdict::faster;
  } else if (change > allowed) {
    found.verdict = verdict::undecided;  // a noisy baseline must not pass what a single run would have failed
  } else {
    found.verdict = std::abs(change) <= bound ? verdict::same : verdict::not_slower;
  }
  return found;
}

}  // namespace kduel
