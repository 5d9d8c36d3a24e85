// The machine that one command measures on: its players, its GPU and its timers.
#pragma once

#include <kduel/execute/supervisor.hpp>

namespace kduel {

class test_bed {
 public:
  test_bed(int device, depth how_far);

  roster& players() { return players_; }
  kduel::supervisor& supervisor() { return supervisor_; }

  /// Where the sweep names no timer, takes the one that a baseline had, or else the best that there is.
  void choose_timer(planned_case& planned, std::optional<timer_mode> of_baseline);

  /// Names the GPU, if there is one. If there is none and `is_needed`, fails as not measured.
  void describe_gpu(environment& into, bool is_needed);

  /// Ends the players, and adds what was learnt of the GPU while they ran.
  void finish(result& into);

  [[nodiscard]] const strings& notices() const { return notices_; }

 private:
  roster players_;
  kduel::supervisor supervisor_;
  strings notices_;
};

}  // namespace kduel
