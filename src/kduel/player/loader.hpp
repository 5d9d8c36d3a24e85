// Loads modules, and calls their workload functions. Modules stay loaded for the life of the player.
#pragma once

#include <kduel/player/description.hpp>
#include <kduel/sweep/axis_type.hpp>

namespace kduel {

std::vector<workload_type> workloads_in(const std::string& module);

/// An axis that `axes` lacks takes its default. Throws whatever the workload function throws.
std::unique_ptr<description> describe_case(const std::string& module, const std::string& workload,
                                           const named_values& axes);

}  // namespace kduel
