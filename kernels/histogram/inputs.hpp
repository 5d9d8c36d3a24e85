// Generates a task's samples and levels on the device.
#pragma once

#include "../common/distribution.hpp"
#include "task.hpp"

namespace kduel::kernels::histogram {

enum class spacing { jittered, even, geometric };

/// Draws from [lower, upper). A share `edge_fraction` is instead at an end of that range or of the type, or NaN.
void generate_samples(const task& job, void* samples, distribution shape, double edge_fraction, std::uint64_t seed);

/// Writes bins + 1 levels that never decrease, from lower to upper.
void generate_levels(const task& job, void* levels, spacing spaced, std::uint64_t seed);

}  // namespace kduel::kernels::histogram
