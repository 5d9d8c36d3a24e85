// How a launch is timed. It has a header of its own because device code needs it, and cannot include fmt.
#pragma once

#include <array>

namespace kduel {

enum class cache_mode { cold, warm };
constexpr auto names_of(cache_mode /*tag*/) { return std::array{"cold", "warm"}; }

enum class timer_mode { events, wall, trace };
constexpr auto names_of(timer_mode /*tag*/) { return std::array{"events", "wall", "trace"}; }

struct timing_mode {
  cache_mode cache = cache_mode::cold;
  timer_mode timer = timer_mode::events;
  bool timer_is_named = false;  // by the sweep; otherwise the plan chooses it
};

}  // namespace kduel
