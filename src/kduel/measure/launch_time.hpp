// How a launch is to be timed, and what came of it.
#pragma once

#include <kduel/base/clock.hpp>
#include <kduel/measure/device_queue.hpp>

#include <array>
#include <cstdint>

namespace kduel {

/// Each style can time whatever an earlier one can, so two sides meet in the later of theirs.
/// `untimed` is `from_call` for a time that nobody needs, and so leaves the trace on or off as it is.
enum class timing_style { traced, by_events, from_call, untimed };
constexpr auto names_of(timing_style /*tag*/) { return std::array{"traced", "by_events", "from_call", "untimed"}; }

/// Covers a launcher that queues a few dozen kernels.
inline constexpr double least_hold_s = 500e-6;

struct pacing {
  timing_style style = timing_style::from_call;
  double hold_s = least_hold_s;
  std::size_t gaps = 0;  // between the kernels, copies and fills of a launch, where a trace has shown them
};

struct launch_time {
  double seconds = 0;
  double host_s = 0;  // until the launcher returned
  double before_each_s = 0;
  double collect_s = 0;
  bool hold_expired = false;
  std::uint64_t most_blocks = 0;      // of any one kernel; known only when traced
  std::size_t gaps = 0;               // likewise
  std::vector<activity_record> work;  // likewise, in the order in which it started. It stays in the player
};

/// What a GPU's timers are like.
struct timer_facts {
  double trace_step_s = 0;  // the least difference that each can show
  double event_step_s = 0;
  double event_excess_s = 0;  // what a time `by_events` has beyond the timer that the case asks for
  double usual_gap_s = 0;     // between two kernels of one stream, by the trace

  [[nodiscard]] double step_s(timing_style style) const {
    if (style == timing_style::from_call) { return clock_step(); }
    return style == timing_style::traced ? trace_step_s : event_step_s;
  }

  /// What a reading stands for. It is never zero, which would make a ratio meaningless.
  [[nodiscard]] double corrected(double seconds, timing_style style) const {
    return std::max(seconds - (style == timing_style::by_events ? event_excess_s : 0), step_s(style) / 2);
  }
};

struct floor_time {
  double seconds = 0;
  std::uint64_t bytes = 0;
  timer_facts timers;
};

}  // namespace kduel
