// Decides what has to be compiled to tell the cost of a sweep's sides.
#pragma once

#include <kduel/compile/cost.hpp>
#include <kduel/drive/code.hpp>

namespace kduel {

/// The sides as far as the sweep names them, for when no module is loaded to say which variants there are.
std::vector<planned_side> line_up_unloaded(const matched_sweep& matched);

/// A unit for each entry of "builds", or one for the whole workload, at each setting of the macro axes.
std::vector<costed_unit> costed_units(const matched_sweep& matched, const std::vector<planned_side>& sides,
                                      const std::string& workload, locator& places);

}  // namespace kduel
