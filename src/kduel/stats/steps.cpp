#include <kduel/stats/steps.hpp>

#include <kduel/stats/order.hpp>
#include <kduel/stats/stored.hpp>

#include <cmath>
#include <numeric>

namespace kduel {

namespace {
constexpr std::size_t shortest_level = 2;

/// From the differences between neighbours, of which steps and odd times are few.
double noise_of(std::span<const double> logs) {
  std::vector<double> differences(logs.size() - 1);
  for (std::size_t i = 0; i < differences.size(); ++i) { differences[i] = std::abs(logs[i + 1] - logs[i]); }
  constexpr double median_difference_of_normals = 0.954;
  return std::max(median(differences) / median_difference_of_normals, 1e-6);
}

/// Each time that is far from both its neighbours, on one side, gives way to the nearer of them.
std::vector<double> without_spikes(std::span<const double> logs, double noise) {
  std::vector<double> kept(logs.begin(), logs.end());
  for (std::size_t i = 0; i < logs.size(); ++i) {
    const std::size_t centre = std::clamp<std::size_t>(i, 1, logs.size() - 2);
    const double middle = median({logs[centre - 1], logs[centre], logs[centre + 1]});
    if (std::abs(logs[i] - middle) > 2.5 * noise) { kept[i] = middle; }
  }
  return kept;
}

struct splitter {
  std::vector<double> sums;  // of the first i logarithms
  double least_score = 0;
  double least_change = 0;

  [[nodiscard]] double mean(std::size_t from, std::size_t to) const {
    return (sums[to] - sums[from]) / static_cast<double>(to - from);
  }

  [[nodiscard]] double change(std::size_t from, std::size_t at, std::size_t to) const {
    return std::abs(mean(at, to) - mean(from, at));
  }

  /// The change, in standard errors of a series whose noise is 1.
  [[nodiscard]] double score(std::size_t from, std::size_t at, std::size_t to) const {
    return change(from, at, to) *
           std::sqrt(static_cast<double>((at - from) * (to - at)) / static_cast<double>(to - from));
  }

  /// Adds the places where [from, to) changes, however little, in order.
  void split(std::size_t from, std::size_t to, std::vector<std::size_t>& places) const {
    if (to - from < 2 * shortest_level) { return; }
    std::size_t best = from + shortest_level;
    for (std::size_t at = best; at + shortest_level <= to; ++at) {
      if (score(from, at, to) > score(from, best, to)) { best = at; }
    }
    if (score(from, best, to) < least_score) { return; }
    split(from, best, places);
    places.push_back(best);
    split(best, to, places);
  }
};
}  // namespace

std::vector<level_step> find_steps(std::span<const double> times, paired_test test) {
  if (times.size() < 2 * shortest_level) { return {}; }
  std::vector<double> logs(times.size());
  std::ranges::transform(times, logs.begin(), [](double time) { return std::log(time); });
  const double noise = noise_of(logs);
  const auto steady = without_spikes(logs, noise);

  // A median of differences tells the noise about as well as a third as many values would.
  const std::size_t degrees = std::clamp<std::size_t>(times.size() / 3, 2, 200);
  const double chance = 1 / (2 * test.strict_level() * static_cast<double>(times.size()));
  splitter series{std::vector<double>(steady.size() + 1), noise * student_quantile(chance, degrees),
                  std::log1p(test.threshold)};
  std::partial_sum(steady.begin(), steady.end(), series.sums.begin() + 1);

  std::vector<std::size_t> places{0};
  series.split(0, times.size(), places);
  places.push_back(times.size());
  std::vector<level_step> steps;
  const auto level = [&](std::size_t i) { return median({times.begin() + places[i], times.begin() + places[i + 1]}); };
  for (std::size_t i = 1; i + 1 < places.size(); ++i) {
    const bool is_sure = series.score(places[i - 1], places[i], places[i + 1]) >= series.least_score;
    if (is_sure && std::abs(std::log(level(i) / level(i - 1))) > series.least_change) {
      steps.push_back({places[i], level(i - 1), level(i)});
    }
  }
  return steps;
}

}  // namespace kduel
