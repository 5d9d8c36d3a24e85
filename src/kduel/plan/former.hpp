// What follows from the sweep file as another revision has it: how that revision is built, and what has gone since.
#pragma once

#include <kduel/plan/sides.hpp>
#include <kduel/sweep/cases.hpp>

namespace kduel {

/// How `then` builds the side that `now` has at `position` among its new ones, or as its old one if there is none.
/// The revision and the repository stay those of `build`.
build_spec build_as_then(const build_spec& build, const sweep& now, const sweep& then,
                         std::optional<std::size_t> position);

/// The cases of `then` that are none of `cases`. `types` are the workload's own axes.
std::vector<swept_case> cases_gone(const sweep& now, const std::vector<swept_case>& cases, const sweep& then,
                                   std::vector<axis_type> types, const axis_set& chosen);

/// Adds, as removed, the sides that `then` put to the test and `sides` do not. The old build declares `old_has`.
void add_sides_gone(std::vector<planned_side>& sides, const sweep& then, const strings& old_has);

planned_side removed_side(std::string label, std::string variant, std::string message);

}  // namespace kduel
