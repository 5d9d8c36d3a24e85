// CUPTI's record of what ran on the GPU. The library is loaded at run time, and only when a trace is wanted.
#pragma once

#include <kduel/measure/device_queue.hpp>

#include <string>

namespace kduel::gpu {

/// Empty if a trace can be taken here.
std::string why_no_trace();

/// Throws if it cannot be switched on.
void set_tracing(bool on);

/// Of work that has finished. Throws if a record was dropped.
std::vector<activity_record> take_activity();

}  // namespace kduel::gpu
