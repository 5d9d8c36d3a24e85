// What the ways of sampling share: how many launches they can afford, when they look, and when they have to stop.
#pragma once

#include <kduel/measure/timer.hpp>

#include <algorithm>
#include <cmath>

namespace kduel {

struct side_pair {
  std::size_t old_side = 0;
  std::size_t new_side = 0;
};

/// What a launch of the side costs, with its checks.
inline double cost_of(timer& clock, std::size_t side) {
  const effort so_far = clock.spent(side);
  return std::max(so_far.seconds / static_cast<double>(so_far.launches), clock.latest(side));
}

/// `wanted`, or fewer where launches cost over 100 ms.
inline std::size_t affordable(std::size_t wanted, double cost_s) {
  return static_cast<std::size_t>(std::ceil(static_cast<double>(wanted) * std::min(1.0, 0.1 / cost_s)));
}

/// Judging costs a sort, so long runs are looked at less often. Looking less never harms the test.
inline std::size_t until_next_look(std::size_t observations) { return 1 + observations / 32; }

/// How many more launches the side should make before it is asked again; none once it has soaked.
inline std::size_t left_to_soak(timer& clock, std::size_t side, effort soak) {
  const effort so_far = clock.spent(side);
  if (so_far.launches >= soak.launches || so_far.seconds >= soak.seconds) { return 0; }
  const double in_time = std::ceil(std::min(soak.seconds - so_far.seconds, 0.1) / cost_of(clock, side));
  return static_cast<std::size_t>(std::min(static_cast<double>(soak.launches - so_far.launches), in_time));
}

class budget {
 public:
  budget(timer& clock, double seconds)
      : clock_(&clock), deadline_(clock.now() + seconds), launches_(seconds * most_launches_a_second) {}

  [[nodiscard]] bool is_spent(std::size_t launches) const {
    return clock_->now() >= deadline_ || static_cast<double>(launches) >= launches_;
  }

 private:
  /// Keeps the result file in proportion to the budget when a launch takes nanoseconds.
  static constexpr double most_launches_a_second = 20'000;

  timer* clock_;
  double deadline_;
  double launches_;
};

/// Interleaved blocks, until a verdict is reached, the new side has soaked and `least_s` have passed.
duel sample_in_blocks(timer& clock, side_pair sides, const sampling_rules& rules, double least_s);

/// A few launches of the slower side among more of the faster. Nothing, unless their times do not overlap.
std::optional<duel> sample_far_apart(timer& clock, side_pair sides, const sampling_rules& rules);

}  // namespace kduel
