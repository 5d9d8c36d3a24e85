#include <kduel/drive/planned_axes.hpp>

namespace kduel {

void require_known_axes(std::span<const planner> planners, const axis_set& chosen, const std::string& cliff_axis) {
  if (!std::ranges::all_of(planners, &planner::knows_axes)) { return; }
  strings known;
  strings whole_numbered;
  for (const auto& one : planners) {
    for (const auto& axis : one.workload().axes) {
      if (!contains(known, axis.name)) { known.push_back(axis.name); }
      if (axis.kind == axis_kind::integer) { whole_numbered.push_back(axis.name); }
    }
  }
  for (const auto& axis : chosen.axes) {
    if (!contains(known, axis.name)) { axis.where.refuse(unknown_name("axis", axis.name, known)); }
  }
  if (!cliff_axis.empty() && !contains(whole_numbered, cliff_axis)) {
    fail_input("--find-cliff: {}", unknown_name("integer axis", cliff_axis, whole_numbered));
  }
}

std::map<std::string, named_values> axis_defaults_of(std::span<const planner> planners) {
  std::map<std::string, named_values> defaults;
  for (const auto& one : planners) {
    for (const auto& axis : one.workload().axes) {
      if (!axis.defaults.empty()) { set_value(defaults[one.workload().name], axis.name, axis.defaults.front()); }
    }
  }
  return defaults;
}

selection selection_of(std::span<const planner> planners, const axis_set& chosen) {
  selection values;
  for (const auto& one : planners) {
    for (const auto& axis : one.workload().axes) {
      const auto* own = chosen.find(axis.name);
      if (own == nullptr) { continue; }
      for (const auto& [given, where] : own->values) { values[axis.name].push_back(axis.accept(given)); }
    }
  }
  return values;
}

}  // namespace kduel
