// Finds out how a device side can be timed truly, and how far two processes may then differ for no reason.
#pragma once

#include <kduel/base/timing_mode.hpp>
#include <kduel/measure/launch_time.hpp>

#include <functional>

namespace kduel {

/// Tracing adds a little to each block. A million short ones took 9% longer for it, and this many no longer at all.
inline constexpr std::uint64_t most_traced_blocks = 4096;

/// `first` is the side's first launch, with no hold. `launch` launches it again; most sides need that only once.
pacing find_pacing(timer_mode timer, const launch_time& first, const std::function<launch_time(pacing)>& launch);

/// The most by which the same GPU code, taking `seconds`, has been seen to differ between two processes, with a margin.
double process_offset(pacing how, double seconds);

/// The same for host code.
inline constexpr double host_offset_s = 10e-9;

}  // namespace kduel
