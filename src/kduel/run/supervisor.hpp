// Gets every case measured, whatever its sides do to the worker.
#pragma once

#include <kduel/run/planner.hpp>

namespace kduel {

class supervisor {
 public:
  supervisor(worker_link& worker, int device) : worker_(&worker), device_(device) {}

  /// The chosen GPU, or null if the machine has none. Fails as bad input if it has others but not this one.
  const gpu::device_facts* card();

  /// A side that crashes, throws or hangs is named in the result, and the rest run again without it.
  case_result measure(const planned_case& planned);

  static bool needs_confirming(const case_result& measured);

  /// Measures the `slower` sides again, and keeps the second finding. The worker must be a fresh one.
  case_result confirm(const planned_case& planned, case_result first);

  [[nodiscard]] const std::string& driver() const { return driver_; }
  [[nodiscard]] strings notices() const;

 private:
  case_result carry_out(case_order order, const planned_case& planned);

  worker_link* worker_;
  int device_;
  descriptor turn_;  // held from the first case that needs the GPU
  std::string driver_;
  unsigned other_processes_ = 0;
};

}  // namespace kduel
