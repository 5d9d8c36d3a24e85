// Gets every case measured, whatever its sides do to their players.
#pragma once

#include <kduel/execute/case_run.hpp>

namespace kduel {

/// It has not failed so far.
inline bool is_live(const side_result& side) { return side.status == side_status::ok; }

class supervisor {
 public:
  supervisor(roster& players, int device) : players_(&players), device_(device) {}

  /// The chosen GPU, or null if the machine has none. Fails as bad input if it has others but not this one.
  const device_facts* card();

  /// Waits until no other kduel is using that GPU, and keeps them off it from then on. measure() does so itself.
  void take_turn();

  /// Adds to notices(), once the turn has been taken.
  void look_for_other_processes();

  /// A side that is wrong, crashes, throws or hangs is named in the result, and the rest run again without it.
  /// `comparisons` are those of the whole plan.
  case_result measure(const planned_case& planned, std::size_t comparisons);

  /// What is known of the GPU's driver and of its other users, once it has been used.
  [[nodiscard]] std::string driver() const { return monitor_ ? monitor_->driver_version() : ""; }
  [[nodiscard]] strings notices() const;

 private:
  launch_setting claim_gpu(const planned_case& planned, case_result& result);
  void measure_batch(const planned_case& planned, std::vector<std::size_t> batch, launch_setting setting,
                     std::size_t comparisons, case_result& result);

  roster* players_;
  int device_;
  descriptor turn_;  // held from the first case that needs the GPU
  std::optional<monitor> monitor_;
  unsigned other_processes_ = 0;
  bool others_are_unknown_ = false;
  double next_look_ = 0;
};

}  // namespace kduel
