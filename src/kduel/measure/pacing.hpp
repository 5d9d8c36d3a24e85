// Finds out how a device side can be timed truly, and how far two processes may then differ for no reason.
#pragma once

#include <kduel/base/timing_mode.hpp>
#include <kduel/measure/launch_time.hpp>

#include <functional>

namespace kduel {

/// Tracing adds a little to each block. A million short ones took 9% longer for it, and this many no longer at all.
inline constexpr std::uint64_t most_traced_blocks = 8192;

/// `launch` launches the side once, which must not be its first time. Most sides need only one such launch.
pacing find_pacing(timer_mode timer, const std::function<launch_time(pacing)>& launch);

/// The most by which the same code, taking `seconds`, has been seen to differ between two processes, with a margin.
double process_offset(timing_style style, double seconds);

}  // namespace kduel
