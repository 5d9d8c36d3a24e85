// A finding that would fail a gate is measured again in fresh players: one unlucky pair of processes is no regression.
#pragma once

#include <kduel/execute/supervisor.hpp>

namespace kduel {

bool needs_confirming(const case_result& measured);

/// Keeps the second finding. The players must be fresh ones.
case_result confirm(supervisor& measuring, planned_case planned, std::size_t comparisons, case_result first);

}  // namespace kduel
