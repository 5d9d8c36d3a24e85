// Sampling in mirrored blocks, for sides that may be close.
#include <kduel/measure/schedule.hpp>

#include <kduel/stats/evidence.hpp>
#include <kduel/stats/order.hpp>
#include <kduel/workload/rng.hpp>

namespace kduel {

namespace {
constexpr std::size_t launches_for_total = 48;
constexpr std::size_t max_launches_per_block = 512;

class block_sampler {
 public:
  block_sampler(timer& clock, side_pair sides, const sampling_rules& rules)
      : clock_(&clock), sides_(sides), rules_(rules), coin_(rules.seed, sides.new_side) {}

  duel run(double least_s) && {
    const budget allowed(*clock_, rules_.budget_s);
    const double not_before = clock_->now() + least_s;
    add_blocks(plan());
    while (const std::size_t launches = left_to_soak(*clock_, sides_.new_side, rules_.soak)) {
      add_blocks(blocks_for(launches));
    }
    while (clock_->now() < not_before) { add_blocks(until_next_look(blocks_.size())); }
    for (;;) {
      const bool last = allowed.is_spent(sampled_.new_samples_s.size());
      if (judge(last) || last) { break; }
      add_blocks(until_next_look(blocks_.size()));
    }
    state_typical_times();
    return std::move(sampled_);
  }

 private:
  [[nodiscard]] std::size_t blocks_for(std::size_t launches) const {
    return (launches + sampled_.launches_per_block - 1) / sampled_.launches_per_block;
  }

  /// Chooses the launches in a block, and returns the least number of blocks.
  std::size_t plan() {
    double steps = 0;
    double cost_s = 0;
    for (const std::size_t side : {sides_.old_side, sides_.new_side}) {
      steps = std::max(steps, clock_->step(side) / clock_->latest(side));
      cost_s = std::max(cost_s, cost_of(*clock_, side));
    }
    // Changing players costs as much as a short launch, so short ones come at least two in a row.
    const double least = cost_s < 1e-3 ? 2 : 1;
    const double pairs = std::clamp(std::ceil(steps / rules_.test.threshold), least, max_launches_per_block / 2.0);
    sampled_.launches_per_block = 2 * static_cast<std::size_t>(pairs);
    blocks_for_total_ = blocks_for(affordable(launches_for_total, cost_s));
    return std::max(blocks_for_total_, least_observations(rules_.test.strict_level()));
  }

  /// One side opens and closes each block, so that a steady drift falls on both alike.
  void add_blocks(std::size_t count) {
    const std::size_t each = sampled_.launches_per_block;
    std::vector<std::size_t> order;
    for (std::size_t i = 0; i < count; ++i) {
      const bool old_leads = coin_.chance(0.5);
      order.insert(order.end(), each / 2, old_leads ? sides_.old_side : sides_.new_side);
      order.insert(order.end(), each, old_leads ? sides_.new_side : sides_.old_side);
      order.insert(order.end(), each / 2, old_leads ? sides_.old_side : sides_.new_side);
    }
    const auto times = clock_->time(order);
    for (std::size_t turn = 0; turn < order.size(); ++turn) {
      if (turn % (2 * each) == 0) { blocks_.emplace_back(); }
      const bool is_old = order[turn] == sides_.old_side;
      (is_old ? sampled_.old_samples_s : sampled_.new_samples_s).push_back(times[turn]);
      (is_old ? blocks_.back().old_s : blocks_.back().new_s) += times[turn];
    }
  }

  /// True when there is nothing more to learn.
  bool judge(bool last) {
    finding& found = sampled_.found = judge_median(blocks_, rules_.test);
    sampled_.has_tail = found.verdict < verdict::undecided &&
                        !total_passes(last ? *found.total_ratio : cautious_total_ratio(blocks_), last);
    if (sampled_.has_tail) {
      found.verdict = verdict::undecided;
      return has_proven_tail(blocks_, 2 * blocks_for_total_, rules_.test);
    }
    if (found.verdict == verdict::undecided) { return false; }
    // A large change need not be known as closely as a small one.
    const double wanted = std::max(2 * rules_.test.threshold, std::abs(std::log(found.speedup)) / 5);
    return found.speedup_interval->high / found.speedup_interval->low <= 1 + wanted;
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

  /// Where times drift, the two medians can come from different moments, and then disagree with the median ratio.
  void state_typical_times() {
    std::vector<double> levels(blocks_.size());
    std::ranges::transform(blocks_, levels.begin(), [](block one) { return std::sqrt(one.old_s * one.new_s); });
    const double level = median(levels) / static_cast<double>(sampled_.launches_per_block);
    sampled_.old_s = level * std::sqrt(sampled_.found.speedup);
    sampled_.new_s = level / std::sqrt(sampled_.found.speedup);
  }

  timer* clock_;
  side_pair sides_;
  sampling_rules rules_;
  rng coin_;
  std::vector<block> blocks_;
  std::size_t blocks_for_total_ = 0;
  bool total_failed_ = false;
  duel sampled_;
};
}  // namespace

duel sample_in_blocks(timer& clock, side_pair sides, const sampling_rules& rules, double least_s) {
  return block_sampler(clock, sides, rules).run(least_s);
}

}  // namespace kduel
