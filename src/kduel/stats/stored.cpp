#include <kduel/stats/stored.hpp>

#include <algorithm>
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

double squares_of(const moments& of) {
  return std::pow(of.deviation_s, 2) * std::max(static_cast<double>(of.count) - 1, 0.0);
}

/// How many standard errors two means of the same code may lie apart. Needs three samples between the two.
double errors_allowed(const moments& before, const moments& now) {
  constexpr std::size_t as_good_as_normal = 100;
  return student_quantile(error_rate / 2, std::min(before.count + now.count - 2, as_good_as_normal));
}

/// As a log ratio. A file of one repetition is taken to be as noisy as the other.
double repetition_margin(const moments& before, const moments& now) {
  if (before.mean_s <= 0 || now.mean_s <= 0 || before.count == 0 || now.count == 0 || before.count + now.count < 3) {
    return 0;
  }
  const auto n = static_cast<double>(before.count);
  const auto m = static_cast<double>(now.count);
  const double squares = squares_of(before) / std::pow(before.mean_s, 2) + squares_of(now) / std::pow(now.mean_s, 2);
  return errors_allowed(before, now) * std::sqrt(squares / (n + m - 2) * (1 / n + 1 / m));
}

/// A stall or two raise the error as much as the mean, so only slow launches that recur are seen.
std::optional<double> proven_rise_of_mean(const moments& before, const moments& now) {
  if (before.count < 2 || now.count < 2 || before.mean_s <= 0) { return std::nullopt; }
  const auto error_of = [](const moments& of) { return of.deviation_s / std::sqrt(static_cast<double>(of.count)); };
  const double least =
      (now.mean_s - errors_allowed(before, now) * std::hypot(error_of(before), error_of(now))) / before.mean_s;
  return least > 1 ? std::optional(least) : std::nullopt;
}
}  // namespace

moments moments_of(std::span<const double> times) {
  moments all;
  for (const double time : times) { all = pooled(all, {time, 0, 1}); }
  return all;
}

moments pooled(const moments& first, const moments& second) {
  if (first.count == 0 || second.count == 0) { return first.count == 0 ? second : first; }
  const auto n = static_cast<double>(first.count);
  const auto m = static_cast<double>(second.count);
  const double gap = second.mean_s - first.mean_s;
  const double squares = squares_of(first) + squares_of(second) + gap * gap * n * m / (n + m);
  return {first.mean_s + gap * m / (n + m), std::sqrt(squares / (n + m - 1)), first.count + second.count};
}

double student_quantile(double tail, std::size_t degrees_of_freedom) {
  double low = 0;
  double high = std::numbers::pi / 2;
  for (int step = 0; step < 40; ++step) {
    const double middle = (low + high) / 2;
    (central_probability(middle, degrees_of_freedom) < 1 - 2 * tail ? low : high) = middle;
  }
  return std::sqrt(static_cast<double>(degrees_of_freedom)) * std::tan(low);
}

finding judge_stored(const stored_times& before, const stored_times& now, paired_test test) {
  const double change = mean_log(now.runs) - mean_log(before.runs);
  const double bound = std::log1p(test.threshold);

  finding found{.speedup = std::exp(-change), .total_ratio = proven_rise_of_mean(before.samples, now.samples)};
  double decisive = std::log1p(test.threshold + between_runs_allowance);
  if (before.runs.size() >= runs_for_prediction) {
    const double margin = prediction_margin(before.runs, now.runs.size(), test);
    const auto speedup_at = [](double log_ratio) { return std::exp(-std::fmax(std::fmin(log_ratio, 700), -700)); };
    found.speedup_interval = interval{speedup_at(change + margin), speedup_at(change - margin)};
    decisive = bound + margin;
  }
  // Repetitions share a process, so they can show that there is more noise than was allowed for, but never less.
  if (before.samples_are_spread && now.samples_are_spread) {
    decisive = std::fmax(decisive, bound + repetition_margin(before.samples, now.samples));
  }

  if (change > decisive) {
    found.verdict = verdict::slower;
  } else if (change > bound || found.total_ratio > 1 + test.threshold) {
    found.verdict = verdict::undecided;
  } else if (change < -decisive) {
    found.verdict = verdict::faster;
  } else {
    found.verdict = change < -bound ? verdict::not_slower : verdict::same;
  }
  return found;
}

bool shows_large_slowdown(const finding& found, double threshold) {
  // Noisy files must not pass what two quiet ones would have failed, however large the threshold.
  const double large = 1 + threshold + std::min(threshold, between_runs_allowance);
  return std::max(1 / found.speedup, found.total_ratio.value_or(1)) >= large;
}

}  // namespace kduel
