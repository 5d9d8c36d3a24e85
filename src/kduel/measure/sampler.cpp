#include <kduel/measure/sampler.hpp>

#include <kduel/measure/schedule.hpp>
#include <kduel/stats/evidence.hpp>
#include <kduel/stats/order.hpp>
#include <kduel/workload/rng.hpp>

#include <numeric>

namespace kduel {

namespace {
/// Sides whose warm-up times differ by this factor try the rank test first.
constexpr double far_apart = 1.5;

/// A card leaves its boost clock some 0.1 s into heavy work, and says so 0.1 s later.
double throttle_onset_s(const sampling_rules& rules) { return std::min(0.35, rules.budget_s / 3); }

/// Once throttled, its clock swings with a period of about a second. Warm-up and sampling each cover more than that.
double throttle_period_s(const sampling_rules& rules) { return std::min(1.6, rules.budget_s / 3); }

double round_cost(timer& clock, const std::vector<std::size_t>& sides) {
  double cost_s = 0;
  for (const std::size_t side : sides) { cost_s += cost_of(clock, side); }
  return cost_s;
}

/// Launches the sides in turn until they stop getting faster. Slow ones were warmed up by being checked.
void warm_up(timer& clock, const std::vector<std::size_t>& sides, double budget_s) {
  const double deadline = clock.now() + std::min(0.02, budget_s / 10);
  std::vector<double> best(sides.size());
  std::ranges::transform(sides, best.begin(), [&](std::size_t side) { return clock.latest(side); });
  for (int steady = 0; steady < 2 && clock.now() + std::reduce(best.begin(), best.end()) < deadline; ++steady) {
    const auto times = clock.time(sides);
    for (std::size_t i = 0; i < sides.size(); ++i) {
      if (times[i] < 0.98 * best[i]) { steady = -1; }
      best[i] = std::min(best[i], times[i]);
    }
    if (std::ranges::max(times) > far_apart * std::ranges::min(times)) { return; }  // ranks need no steady times
  }
}

/// Keeps the sides running until `until`, and for as long after as the clock has lately been down. True if it stays so.
bool stays_throttled(timer& clock, const std::vector<std::size_t>& sides, const sampling_rules& rules, double until) {
  std::vector<std::size_t> order;
  const auto rounds = static_cast<int>(std::clamp(0.01 / round_cost(clock, sides), 1.0, 100.0));  // some 20 ms a look
  for (int round = 0; round < rounds; ++round) {
    order.insert(order.end(), sides.begin(), sides.end());
    order.insert(order.end(), sides.rbegin(), sides.rend());
  }
  for (std::optional<double> fell_at;; clock.time(order)) {
    if (clock.is_throttled()) {
      fell_at = fell_at.value_or(clock.now());
      if (clock.now() - *fell_at >= throttle_period_s(rules)) { return true; }
      until = clock.now() + throttle_onset_s(rules);  // near the limit, the clock comes and goes
    } else if (clock.now() >= until) {
      return false;
    }
  }
}

/// `sample` is told for how long it must go on at least.
template <class Sample>
auto in_lasting_state(timer& clock, const std::vector<std::size_t>& sides, const sampling_rules& rules, Sample sample) {
  const double watch_until = clock.now() + (rules.may_throttle ? throttle_onset_s(rules) : 0);
  warm_up(clock, sides, rules.budget_s);
  if (!stays_throttled(clock, sides, rules, 0)) {
    auto sampled = sample(0.0);
    if (!stays_throttled(clock, sides, rules, watch_until)) { return sampled; }
  }
  auto sampled = sample(throttle_period_s(rules));
  sampled.throttled = true;
  return sampled;
}

/// Rounded up to half a percent, so that a report does not list a threshold for every case.
double raised_to(double threshold, double offset) {
  return offset > threshold ? std::ceil(offset * 200) / 200 : threshold;
}

void soak(timer& clock, std::size_t side, effort wanted) {
  while (const std::size_t launches = left_to_soak(clock, side, wanted)) { clock.time(std::vector(launches, side)); }
}

duel sample_warm_pair(timer& clock, side_pair sides, sampling_rules rules, double least_s) {
  const double old_s = clock.latest(sides.old_side);
  const double new_s = clock.latest(sides.new_side);
  const double offset = std::max(clock.offset(sides.old_side), clock.offset(sides.new_side)) / std::max(old_s, new_s);
  rules.test.threshold = raised_to(rules.test.threshold, offset);

  std::optional<duel> sampled;
  const bool blocks_take_longer = 32 * (old_s + new_s) > least_s;
  if (std::max(old_s / new_s, new_s / old_s) >= far_apart + rules.test.threshold && blocks_take_longer) {
    sampled = sample_far_apart(clock, sides, rules);
    // A side whose soak has shown a tail soaks again in blocks, or it could pass on its first few.
    if (!sampled && rules.soak.launches > 0) {
      const effort so_far = clock.spent(sides.new_side);
      rules.soak = {rules.soak.launches + so_far.launches, rules.soak.seconds + so_far.seconds};
    }
  }
  if (!sampled) { sampled = sample_in_blocks(clock, sides, rules, least_s); }
  sampled->threshold = rules.test.threshold;
  return std::move(*sampled);
}

duel sample_warm_side(timer& clock, std::size_t side, const sampling_rules& rules, double least_s) {
  const budget allowed(clock, rules.budget_s);
  const double not_before = clock.now() + least_s;
  duel sampled;
  std::vector<double>& samples = sampled.new_samples_s;
  for (std::size_t more = std::max<std::size_t>(affordable(24, cost_of(clock, side)), 3); more > 0;) {
    std::ranges::copy(clock.time(std::vector(more, side)), std::back_inserter(samples));
    std::vector<double> sorted = samples;
    std::ranges::sort(sorted);
    const auto bounds = median_interval(sorted);
    const bool known = bounds && bounds->high <= bounds->low * (1 + rules.test.threshold) + clock.step(side);
    const bool done = (known && clock.now() >= not_before) || allowed.is_spent(samples.size());
    more = std::max(done ? 0 : until_next_look(samples.size()), left_to_soak(clock, side, rules.soak));
  }
  sampled.new_s = median(samples);
  return sampled;
}

heat_times sample_warm_heat(timer& clock, const std::vector<std::size_t>& sides, const sampling_rules& rules,
                            heat_kind kind, double least_s) {
  constexpr std::size_t least_rounds = 3;
  const budget allowed(clock, rules.budget_s);
  const double not_before = clock.now() + least_s;
  const std::size_t fastest = std::ranges::min(sides, {}, [&](std::size_t side) { return clock.latest(side); });
  heat_times sampled{std::vector<std::vector<double>>(sides.size()),
                     raised_to(rules.test.threshold, clock.offset(fastest) / clock.latest(fastest))};
  rng random(rules.seed, sides.size());
  std::vector<std::size_t> entrants;
  for (std::size_t round = 0; round < least_rounds || !allowed.is_spent(round); ++round) {
    if (auto staying = next_round(sampled.samples_s, sampled.threshold, kind); !staying.empty()) {
      entrants = std::move(staying);
    } else if (clock.now() >= not_before) {
      break;
    }
    for (std::size_t i = 1; i < entrants.size(); ++i) { std::swap(entrants[i], entrants[random.below(i + 1)]); }
    std::vector<std::size_t> order(entrants.size());
    std::ranges::transform(entrants, order.begin(), [&](std::size_t entrant) { return sides[entrant]; });
    const auto times = clock.time(order);
    for (std::size_t turn = 0; turn < times.size(); ++turn) {
      sampled.samples_s[entrants[turn]].push_back(times[turn]);
    }
  }
  return sampled;
}
}  // namespace

duel sample_pair(timer& clock, std::size_t old_side, std::size_t new_side, const sampling_rules& rules) {
  duel sampled = in_lasting_state(clock, {old_side, new_side}, rules, [&](double least_s) {
    return sample_warm_pair(clock, {old_side, new_side}, rules, least_s);
  });
  soak(clock, old_side, rules.soak);
  return sampled;
}

duel sample_alone(timer& clock, std::size_t side, const sampling_rules& rules) {
  return in_lasting_state(clock, {side}, rules,
                          [&](double least_s) { return sample_warm_side(clock, side, rules, least_s); });
}

heat_times sample_heat(timer& clock, const std::vector<std::size_t>& sides, const sampling_rules& rules,
                       heat_kind kind) {
  heat_times sampled = in_lasting_state(
      clock, sides, rules, [&](double least_s) { return sample_warm_heat(clock, sides, rules, kind, least_s); });
  for (const std::size_t side : sides) { soak(clock, side, rules.soak); }
  return sampled;
}

}  // namespace kduel
