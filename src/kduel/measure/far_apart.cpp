// A rank test for sides that are far apart. If a launches of one side and b of the other are shuffled, and the two are
// alike, the chance that all a are the slowest is 1 / C(a + b, a). That needs few launches of the slow side.
#include <kduel/measure/schedule.hpp>

#include <kduel/stats/order.hpp>
#include <kduel/workload/rng.hpp>

#include <numeric>

namespace kduel {

namespace {
/// This test may add that share to the chance of a false verdict.
constexpr double share_of_errors = 0.05;

constexpr std::size_t least_slow_launches = 3;
constexpr std::size_t least_fast_launches = 16;

double arrangements(std::size_t a, std::size_t b) {
  double count = 1;
  for (std::size_t i = 1; i <= a; ++i) { count *= static_cast<double>(b + i) / static_cast<double>(i); }
  return count;
}

/// A cheap side gets enough launches for a median that can serve as a baseline.
std::size_t at_least(std::size_t launches, double cost_s) {
  return std::max(launches, static_cast<std::size_t>(std::min(24.0, 0.004 / cost_s)));
}

/// The launches of the slow side and of the fast one that reach `level` soonest.
std::pair<std::size_t, std::size_t> cheapest_counts(double slow_s, double fast_s, double level) {
  const auto cost = [&](std::pair<std::size_t, std::size_t> counts) {
    return static_cast<double>(counts.first) * slow_s + static_cast<double>(counts.second) * fast_s;
  };
  std::optional<std::pair<std::size_t, std::size_t>> best;
  const std::size_t fewest = at_least(least_slow_launches, slow_s);
  for (std::size_t slow = fewest; slow < fewest + 12; ++slow) {
    std::size_t fast = at_least(std::max(affordable(least_fast_launches, fast_s), least_slow_launches), fast_s);
    while (arrangements(slow, fast) < level) { ++fast; }
    if (!best || cost({slow, fast}) < cost(*best)) { best = {slow, fast}; }
  }
  return *best;
}

double mean(const std::vector<double>& times) {
  return std::reduce(times.begin(), times.end()) / static_cast<double>(times.size());
}
}  // namespace

std::optional<duel> sample_far_apart(timer& clock, side_pair sides, const sampling_rules& rules) {
  const bool old_is_slow = clock.latest(sides.old_side) > clock.latest(sides.new_side);
  const std::size_t slow = old_is_slow ? sides.old_side : sides.new_side;
  const std::size_t fast = old_is_slow ? sides.new_side : sides.old_side;
  const auto [slow_count, fast_count] =
      cheapest_counts(cost_of(clock, slow), cost_of(clock, fast), rules.test.strict_level() / share_of_errors);
  std::vector<std::size_t> order(slow_count, slow);
  order.insert(order.end(), fast_count, fast);
  rng random(mix(rules.seed), sides.new_side);
  for (std::size_t i = 1; i < order.size(); ++i) { std::swap(order[i], order[random.below(i + 1)]); }

  duel sampled;
  const auto times = clock.time(order);
  for (std::size_t turn = 0; turn < order.size(); ++turn) {
    (order[turn] == sides.old_side ? sampled.old_samples_s : sampled.new_samples_s).push_back(times[turn]);
  }
  const auto [least_old, most_old] = std::ranges::minmax(sampled.old_samples_s);
  const auto [least_new, most_new] = std::ranges::minmax(sampled.new_samples_s);
  if ((old_is_slow ? least_old / most_new : least_new / most_old) <= 1 + rules.test.threshold) { return std::nullopt; }

  while (const std::size_t launches = left_to_soak(clock, sides.new_side, rules.soak)) {
    std::ranges::copy(clock.time(std::vector(launches, sides.new_side)), std::back_inserter(sampled.new_samples_s));
  }
  sampled.old_s = median(sampled.old_samples_s);
  sampled.new_s = median(sampled.new_samples_s);
  const double speedup = sampled.old_s / sampled.new_s;
  sampled.found = {old_is_slow ? verdict::faster : verdict::slower, speedup,
                   interval{std::min(speedup, least_old / most_new), std::max(speedup, most_old / least_new)},
                   mean(sampled.new_samples_s) / mean(sampled.old_samples_s)};
  // Slow launches in the soak have eaten the gain. Only blocks can tell whether they are the side's or the machine's.
  if (old_is_slow && *sampled.found.total_ratio >= 1) { return std::nullopt; }
  return sampled;
}

}  // namespace kduel
