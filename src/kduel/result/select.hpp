// Picks stored cases by the values that -a gives.
#pragma once

#include <kduel/result/result.hpp>

namespace kduel {

/// A case that lacks an axis is not left out by it. "workload" counts as an axis, and a final * matches any text.
bool is_selected(const case_id& id, const selection& chosen);

/// Leaves out of both results what `chosen` does. Fails as bad input on an axis or a value that neither has.
void keep_selected(result& baseline, result& current, const selection& chosen);

}  // namespace kduel
