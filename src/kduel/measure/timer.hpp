// What sampling knows of the sides, and the rules that it follows.
#pragma once

#include <kduel/stats/paired.hpp>
#include <kduel/stats/race.hpp>

#include <cstdint>
#include <limits>
#include <vector>

namespace kduel {

/// Launches of one side, and the time that they took with everything around them.
struct effort {
  std::size_t launches = 0;
  double seconds = std::numeric_limits<double>::infinity();
};

/// 600 launches find 95% of the faults that strike once in 200.
inline constexpr effort default_soak{600, 0.2};

class timer {
 public:
  /// Launches these sides, one after another, and returns the seconds that each launch took.
  virtual std::vector<double> time(const std::vector<std::size_t>& order) = 0;

  /// The side's latest time. It has been launched before sampling starts.
  virtual double latest(std::size_t side) = 0;

  /// On this case so far.
  virtual effort spent(std::size_t side) = 0;

  /// The least difference that `time` can show for that side.
  virtual double step(std::size_t side) = 0;

  /// The difference that running in another process can make to that side.
  virtual double offset(std::size_t side) = 0;

  /// Seconds on the clock that the budget is spent by.
  virtual double now() = 0;

  /// Whether the machine is holding its clocks down.
  virtual bool is_throttled() = 0;

 protected:
  ~timer() = default;
};

struct sampling_rules {
  paired_test test;
  double budget_s = 5;
  std::uint64_t seed = 0;
  effort soak;                // a side has soaked when it has reached either figure
  bool may_throttle = false;  // the sides look as if they could reach the card's power limit
};

struct duel {
  finding found;
  double threshold = 0;  // the test's, or more where the timer cannot tell so little
  double old_s = 0;      // typical times, whose ratio is the speedup
  double new_s = 0;
  std::vector<double> old_samples_s;
  std::vector<double> new_samples_s;
  std::size_t launches_per_block = 0;  // 0 if it was decided by ranks
  bool has_tail = false;               // undecided because of slow launches, which its median does not show
  bool throttled = false;
};

struct heat_times {
  std::vector<std::vector<double>> samples_s;  // by entrant, one for each round that it stayed for
  double threshold = 0;                        // as a duel's
  bool throttled = false;
};

}  // namespace kduel
