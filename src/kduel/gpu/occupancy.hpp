// How many of a kernel's warps fit on a multiprocessor, by CUDA's own calculator.
#pragma once

#include <kduel/base/launched.hpp>

namespace kduel::gpu {

/// As a share of the most that the current device takes; 0 where the calculator does not know the card.
double occupancy_of(const work_shape& kernel);

}  // namespace kduel::gpu
