// What the workloads of a command say about its axes.
#pragma once

#include <kduel/plan/planner.hpp>

#include <span>

namespace kduel {

/// Fails as bad input if -a or --find-cliff names an axis that no workload has.
void require_known_axes(std::span<const planner> planners, const axis_set& chosen, const std::string& cliff_axis);

/// By workload.
std::map<std::string, named_values> axis_defaults_of(std::span<const planner> planners);

/// What -a chose, as the workloads read it.
selection selection_of(std::span<const planner> planners, const axis_set& chosen);

}  // namespace kduel
