// Takes one case through its stages: check, time, and check again on other inputs.
#pragma once

#include <kduel/gpu/monitor.hpp>
#include <kduel/run/worker/case_memory.hpp>

namespace kduel {

/// `card` may be null. Throws if a step does, and leaves `heart` saying whose step it was.
case_result run_case(const case_order& order, machines available, const gpu::monitor* card, pulse& heart);

}  // namespace kduel
