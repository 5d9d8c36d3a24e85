// Reads the sweeps of one command, and the same files as the revisions of their sides have them.
#pragma once

#include <kduel/plan/sides.hpp>
#include <kduel/result/result.hpp>

namespace kduel {

/// Reads every sweep before anything else is done, so that a mistake in the last one costs no time.
std::vector<matched_sweep> match_sweeps(const std::vector<fs::path>& paths, const revisions& asked,
                                        const axis_set& chosen);

/// What -a chose, for cases that no workload describes.
selection selection_of(const axis_set& chosen);

}  // namespace kduel
