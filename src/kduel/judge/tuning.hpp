// What a result of `kduel tune` has to show. A candidate may fail, but each case needs a choice that was right.
#pragma once

#include <kduel/judge/judge.hpp>

namespace kduel {

/// The case that a candidate is one of.
case_id without_axes(case_id candidate, const strings& tuned);

std::vector<problem_found> judge_choices(const result& judged);

/// "best", "tie" or nothing.
std::string_view place_in_tuning(const result& tuned, const case_result& owner, const side_result& side);

}  // namespace kduel
