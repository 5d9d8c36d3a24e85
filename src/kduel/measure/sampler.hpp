// Takes sides from warm-up to a verdict. docs/method.md has the reasoning.
#pragma once

#include <kduel/measure/timer.hpp>

namespace kduel {

duel sample_pair(timer& clock, std::size_t old_side, std::size_t new_side, const sampling_rules& rules);

/// Times one side until its median is known to within the threshold. Only the new side's members are filled in.
duel sample_alone(timer& clock, std::size_t side, const sampling_rules& rules);

/// Launches the sides round by round, each for as long as it may be the fastest, and then soaks them.
heat_times sample_heat(timer& clock, const std::vector<std::size_t>& sides, const sampling_rules& rules,
                       heat_kind kind);

}  // namespace kduel
