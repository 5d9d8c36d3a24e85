// The floor: the time that it takes only to move a case's bytes.
#pragma once

#include <kduel/measure/machine.hpp>
#include <kduel/measure/stopwatch.hpp>

namespace kduel {

floor_time measure_floor(machine& on, stopwatch& times, timing_mode mode, regions read, regions written);

}  // namespace kduel
