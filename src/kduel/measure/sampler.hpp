// The schedule of launches and the rule for when to stop. It knows the sides only through a timer.
#pragma once

#include <kduel/stats/paired.hpp>

#include <cstdint>
#include <vector>

namespace kduel {

class timer {
 public:
  /// Launches a side once, and returns the seconds that it took.
  virtual double time(std::size_t side) = 0;

  /// The least difference that `time` can show for that side.
  virtual double step(std::size_t side) = 0;

  /// Seconds on the clock that the budget is spent by.
  virtual double now() = 0;

  /// Whether the machine held its clocks down since the last call.
  virtual bool was_throttled() = 0;

 protected:
  ~timer() = default;
};

struct sampling_rules {
  paired_test test;
  double budget_s = 5;
  std::uint64_t seed = 0;
};

struct duel {
  finding found;
  std::vector<double> old_samples_s;
  std::vector<double> new_samples_s;
  std::size_t launches_per_block = 0;
  std::size_t dropped_blocks = 0;
  bool proven_tail = false;  // undecided, and sampling for longer would not change that
};

duel sample_pair(timer& clock, std::size_t old_side, std::size_t new_side, const sampling_rules& rules);

/// Times one side until its median is known to within the threshold.
std::vector<double> sample_alone(timer& clock, std::size_t side, const sampling_rules& rules);

}  // namespace kduel
