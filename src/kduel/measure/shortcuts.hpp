// Two ways in which a side can seem faster without doing less: it moves its work, or it remembers its inputs.
#pragma once

#include <kduel/measure/launch_time.hpp>
#include <kduel/stats/verdict.hpp>

namespace kduel {

struct side_costs {
  double launch_s = 0;
  double steps_s = 0;  // before_each and collect
};

/// Takes `faster` back where the new side's steps have taken on what its launch gained, and says whether it did.
/// If they have taken on clearly more, the verdict becomes `undecided`, with the ratio of the totals.
inline bool heed_moved_work(finding& found, side_costs before, side_costs after, double threshold) {
  const bool steps_grew = after.steps_s > 1.1 * before.steps_s + 1e-6;  // they are timed more roughly than a launch
  const double moved_s = after.launch_s + after.steps_s - before.steps_s;
  if (found.verdict != verdict::faster || !steps_grew || moved_s * (1.1 + threshold) < before.launch_s) {
    return false;
  }
  constexpr double wait_s = 30e-6;  // a step's time includes waiting for the GPU
  const bool lost = moved_s > (1.25 + 2 * threshold) * before.launch_s + 0.1 * before.steps_s + wait_s;
  found.verdict = lost ? verdict::undecided : verdict::not_slower;
  if (lost) { found.total_ratio = moved_s / before.launch_s; }
  return true;
}

/// Whether the first launch on new inputs is too slow, beside a later one, for cold caches to explain it.
inline bool is_slow_at_first(double first_s, double later_s, timing_style style) {
  return first_s > 2 * later_s + (style == timing_style::from_call ? 30e-6 : 2e-6);
}

}  // namespace kduel
