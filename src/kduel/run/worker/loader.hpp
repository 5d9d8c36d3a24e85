// Loads modules, and calls their workload functions. Modules stay loaded for the life of the worker.
#pragma once

#include <kduel/run/worker/description.hpp>

namespace kduel {

std::vector<workload_type> workloads_in(const loadable& module);

/// An axis that `axes` lacks takes its default. Throws whatever the workload function throws.
std::unique_ptr<description> describe_case(const loadable& module, const std::string& workload,
                                           const named_values& axes);

}  // namespace kduel
