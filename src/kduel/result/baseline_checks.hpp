// What one stored side can prove about one side of today: its answer, and its time.
#pragma once

#include <kduel/result/result.hpp>

namespace kduel {

/// Where there is no reference, the baseline's digests show that the answer is unchanged, or that it is wrong.
/// `stored` is null if the baseline has no right run of this side.
void check_answer(case_result& owner, side_result& side, const case_result* stored);

/// Both have times. Gives `side` its `stored` comparison, or else its `baseline_fault`.
void compare_times(side_result& side, const side_result& stored, paired_test test);

}  // namespace kduel
