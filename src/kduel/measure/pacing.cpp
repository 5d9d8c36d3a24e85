#include <kduel/measure/pacing.hpp>

#include <algorithm>

namespace kduel {

pacing find_pacing(timer_mode timer, const launch_time& first, const std::function<launch_time(pacing)>& launch) {
  if (timer == timer_mode::wall) {
    launch({});
    return {};
  }
  // A launcher that returns long before its work ends is not waiting for it, and the trace adds nothing at this length.
  constexpr double long_launch_s = 5e-3;
  if (first.seconds > long_launch_s && first.host_s < first.seconds / 10) {
    return {timing_style::by_events, least_hold_s + 4 * first.host_s};
  }
  pacing held{timer == timer_mode::trace ? timing_style::traced : timing_style::by_events};
  launch_time timed = launch(held);
  // A slow launcher finishes within a longer hold. One that waits for the GPU never does, however long the hold is.
  constexpr int longer_holds = 2;  // a stall of the host looks the same, but not every time
  for (int attempt = 0; timed.hold_expired; ++attempt) {
    if (attempt == longer_holds) { return {}; }
    held.hold_s = least_hold_s + 2 * launch({timing_style::untimed}).host_s;
    timed = launch(held);
  }
  return {timed.most_blocks > most_traced_blocks ? timing_style::by_events : held.style,
          least_hold_s + 4 * timed.host_s, timed.gaps};
}

double process_offset(pacing how, double seconds) {
  if (how.style == timing_style::traced) { return std::min(0.01 * seconds, 128e-9); }
  return 256e-9 + 500e-9 * static_cast<double>(how.gaps);  // events cannot tell the gaps from the work
}

}  // namespace kduel
