#include <kduel/stats/evidence.hpp>

#include <algorithm>

namespace kduel {

double evidence(std::size_t n, std::size_t s) {
  // Each term is C(n+1, j) / ((n+1) C(n, s)), from j = s down, so that no binomial has to be formed.
  double term = 1 / static_cast<double>(n + 1 - s);
  double sum = term;
  constexpr double beyond_any_level = 1e300;
  for (std::size_t j = s; j > 0 && term > sum * 1e-17 && sum < beyond_any_level; --j) {
    term *= static_cast<double>(j) / static_cast<double>(n + 2 - j);
    sum += term;
  }
  return std::min(sum, beyond_any_level);
}

std::size_t critical_count(std::size_t n, double level) {
  std::size_t low = 0;
  std::size_t high = n + 1;
  while (low < high) {
    const std::size_t middle = (low + high) / 2;
    if (evidence(n, middle) >= level) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

std::size_t least_observations(double level) {
  std::size_t n = 1;
  while (evidence(n, n) < level) { ++n; }
  return n;
}

std::optional<interval> median_interval(std::span<const double> sorted) {
  const std::size_t count = critical_count(sorted.size(), 1 / error_rate);
  if (count > sorted.size()) { return std::nullopt; }
  return interval{sorted[sorted.size() - count], sorted[count - 1]};
}

}  // namespace kduel
