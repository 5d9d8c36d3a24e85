#include <kduel/measure/sampler.hpp>

#include <kduel/stats/evidence.hpp>
#include <kduel/stats/order.hpp>
#include <kduel/workload/rng.hpp>

#include <cmath>
#include <limits>

namespace kduel {

namespace {
constexpr std::size_t launches_for_total = 48;
constexpr std::size_t max_dropped_blocks = 16;
constexpr std::size_t max_launches_per_block = 512;

/// Keeps the result file in proportion to the budget when a launch takes nanoseconds.
constexpr double max_launches_per_budget_second = 20'000;

/// A reading of zero would make a ratio meaningless.
double launch(timer& clock, std::size_t side) { return std::max(clock.time(side), clock.step(side) / 2); }

/// Launches the sides in turn until they stop getting faster, and returns the best time of each.
std::vector<double> warm_up(timer& clock, const std::vector<std::size_t>& sides, double budget_s) {
  const double deadline = clock.now() + std::min(0.1, budget_s / 10);
  std::vector<double> best(sides.size(), std::numeric_limits<double>::max());
  for (int steady_rounds = 0; steady_rounds < 2; ++steady_rounds) {
    for (std::size_t i = 0; i < sides.size(); ++i) {
      const double time = launch(clock, sides[i]);
      if (time < 0.98 * best[i]) { steady_rounds = -1; }
      best[i] = std::min(best[i], time);
    }
    if (clock.now() >= deadline) { break; }
  }
  return best;
}

/// `wanted`, or fewer where launches take over 100 ms.
std::size_t affordable(std::size_t wanted, double launch_s) {
  return static_cast<std::size_t>(std::ceil(static_cast<double>(wanted) * std::min(1.0, 0.1 / launch_s)));
}

/// Judging costs a sort, so long runs are looked at less often. Looking less never harms the test.
std::size_t next_look(std::size_t observations) { return observations + 1 + observations / 32; }

class budget {
 public:
  budget(timer& clock, double seconds)
      : clock_(&clock), deadline_(clock.now() + seconds), launches_(seconds * max_launches_per_budget_second) {}

  [[nodiscard]] bool is_spent(std::size_t launches) const {
    return clock_->now() >= deadline_ || static_cast<double>(launches) >= launches_;
  }

 private:
  timer* clock_;
  double deadline_;
  double launches_;
};

class pair_sampler {
 public:
  pair_sampler(timer& clock, std::size_t old_side, std::size_t new_side, const sampling_rules& rules)
      : clock_(&clock), old_side_(old_side), new_side_(new_side), rules_(rules), coin_(rules.seed, new_side) {}

  duel run() && {
    const budget allowed(*clock_, rules_.budget_s);
    const std::size_t least_blocks = plan();
    std::size_t look_at = least_blocks;
    for (;;) {
      add_block();
      if (blocks_.size() < least_blocks) { continue; }
      const bool last = allowed.is_spent(sampled_.new_samples_s.size());
      if (blocks_.size() < look_at && !last) { continue; }
      look_at = next_look(blocks_.size());
      if (judge(last) || last) { return std::move(sampled_); }
    }
  }

 private:
  /// Chooses the launches in a block, and returns the least number of blocks.
  std::size_t plan() {
    const auto times = warm_up(*clock_, {old_side_, new_side_}, rules_.budget_s);
    const double steps = std::max(clock_->step(old_side_) / times[0], clock_->step(new_side_) / times[1]);
    const double pairs = std::clamp(std::ceil(steps / rules_.test.threshold), 1.0, max_launches_per_block / 2.0);
    const std::size_t launches = sampled_.launches_per_block = 2 * static_cast<std::size_t>(pairs);
    blocks_for_total_ = (affordable(launches_for_total, std::max(times[0], times[1])) + launches - 1) / launches;
    clock_->was_throttled();
    return std::max(blocks_for_total_, least_observations(rules_.test.strict_level()));
  }

  void add_block() {
    const bool old_leads = coin_.chance(0.5);
    block totals;
    for (std::size_t turn = 0; turn < 2 * sampled_.launches_per_block; ++turn) {
      const bool is_old = (turn % 4 == 0 || turn % 4 == 3) == old_leads;
      const double time = launch(*clock_, is_old ? old_side_ : new_side_);
      (is_old ? sampled_.old_samples_s : sampled_.new_samples_s).push_back(time);
      (is_old ? totals.old_s : totals.new_s) += time;
    }
    if (clock_->was_throttled() && sampled_.dropped_blocks < max_dropped_blocks) {
      ++sampled_.dropped_blocks;
    } else {
      blocks_.push_back(totals);
    }
    sampled_.old_samples_s.resize(blocks_.size() * sampled_.launches_per_block);
    sampled_.new_samples_s.resize(blocks_.size() * sampled_.launches_per_block);
  }

  /// True when there is nothing more to learn.
  bool judge(bool last) {
    finding& found = sampled_.found = judge_median(blocks_, rules_.test);
    if (found.verdict < verdict::undecided &&
        !total_passes(last ? *found.total_ratio : cautious_total_ratio(blocks_), last)) {
      found.verdict = verdict::undecided;
      sampled_.proven_tail = has_proven_tail(blocks_, 2 * blocks_for_total_, rules_.test);
      return sampled_.proven_tail;
    }
    return found.verdict != verdict::undecided &&
           found.speedup_interval->high / found.speedup_interval->low <= 1 + 2 * rules_.test.threshold;
  }

  /// A total that has failed once gets no second chance until the sample has doubled, or a real tail would slip
  /// through on the first lucky stretch.
  bool total_passes(double total_ratio, bool last) {
    if (total_ratio < 1 + rules_.test.threshold) {
      return !total_failed_ || blocks_.size() >= 2 * blocks_for_total_ || last;
    }
    total_failed_ = true;
    return false;
  }

  timer* clock_;
  std::size_t old_side_;
  std::size_t new_side_;
  sampling_rules rules_;
  rng coin_;
  std::vector<block> blocks_;
  std::size_t blocks_for_total_ = 0;
  bool total_failed_ = false;
  duel sampled_;
};
}  // namespace

duel sample_pair(timer& clock, std::size_t old_side, std::size_t new_side, const sampling_rules& rules) {
  return pair_sampler(clock, old_side, new_side, rules).run();
}

std::vector<double> sample_alone(timer& clock, std::size_t side, const sampling_rules& rules) {
  const budget allowed(clock, rules.budget_s);
  const double launch_s = warm_up(clock, {side}, rules.budget_s).front();
  std::vector<double> samples;
  std::size_t dropped = 0;
  for (std::size_t wanted = std::max<std::size_t>(affordable(launches_for_total / 2, launch_s), 3);;
       wanted = next_look(wanted)) {
    while (samples.size() < wanted) {
      const double time = launch(clock, side);
      if (!clock.was_throttled() || ++dropped > max_dropped_blocks) { samples.push_back(time); }
    }
    std::vector<double> sorted = samples;
    std::ranges::sort(sorted);
    const auto bounds = median_interval(sorted);
    const bool known = bounds && bounds->high <= bounds->low * (1 + rules.test.threshold) + clock.step(side);
    if (known || allowed.is_spent(samples.size())) { return samples; }
  }
}

}  // namespace kduel
