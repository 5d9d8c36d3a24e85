// Times launches in a player, so that all their work counts, on whichever stream it runs.
#pragma once

#include <kduel/base/timing_mode.hpp>
#include <kduel/measure/device_queue.hpp>
#include <kduel/measure/launch_time.hpp>

#include <functional>
#include <memory>

namespace kduel {

/// The GPU fetches each kernel's launch from host memory, which takes longer in some processes than in
/// others. So gaps of about the usual length count as exactly that. A graph's kernels are not fetched in that way.
double with_usual_gaps(const launch_time& traced, double usual_gap_s);

class stopwatch {
 public:
  using action = std::function<void()>;

  /// Without a queue it times host code, from call to return.
  explicit stopwatch(device_queue* queue) : queue_(queue) {}

  /// Returns when the work is done. A traced time is filled in only by `read_trace`, which is too slow to call often.
  std::shared_ptr<launch_time> time(const action& launch, pacing how);

  /// Throws unless the trace has every launch.
  void read_trace();

  /// For launches whose times nobody wants, such as those of a side that failed.
  void drop_trace();

  const timer_facts& calibrate(timer_mode timer);

 private:
  std::vector<double> sorted_times(timing_style style, std::int64_t cycles_apart);
  double measure_step(timing_style style);
  double measure_gap();

  device_queue* queue_;
  std::vector<std::shared_ptr<launch_time>> untraced_;  // still waiting for their records
  std::array<timer_facts, 3> facts_;                    // by timer_mode
};

}  // namespace kduel
