// Judges how much a side's build has grown.
#pragma once

#include <kduel/compile/build_facts.hpp>
#include <kduel/sweep/sweep.hpp>

namespace kduel {

strings limits_exceeded(const side_build& side, const side_build& before,
                        const std::map<build_figure, growth_limit>& limits);

}  // namespace kduel
