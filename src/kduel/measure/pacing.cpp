#include <kduel/measure/pacing.hpp>

#include <algorithm>

namespace kduel {

pacing find_pacing(timer_mode timer, const std::function<launch_time(pacing)>& launch) {
  if (timer == timer_mode::wall) {
    launch({});
    return {};
  }
  pacing held{timer == timer_mode::trace ? timing_style::traced : timing_style::by_events};
  launch_time timed = launch(held);
  // A slow launcher finishes within a longer hold. One that waits for the GPU never does, however long the hold is.
  constexpr int longer_holds = 2;  // a stall of the host looks the same, but not every time
  for (int attempt = 0; timed.hold_expired; ++attempt) {
    if (attempt == longer_holds) { return {}; }
    held.hold_s = least_hold_s + 2 * launch({}).host_s;
    timed = launch(held);
  }
  return {timed.most_blocks > most_traced_blocks ? timing_style::by_events : held.style,
          least_hold_s + 4 * timed.host_s};
}

double process_offset(timing_style style, double seconds) {
  switch (style) {
    case timing_style::traced: return std::min(0.01 * seconds, 128e-9);
    case timing_style::by_events: return 256e-9;
    case timing_style::from_call: break;
  }
  return 50e-9;
}

}  // namespace kduel
