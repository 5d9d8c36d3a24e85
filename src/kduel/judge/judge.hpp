// Whether a result passes, and why not. It passes only if all that was planned has evidence, or a waiver.
#pragma once

#include <kduel/base/failure.hpp>
#include <kduel/result/result.hpp>

#include <span>

namespace kduel {

class case_titles;

struct problem_found {
  exit_code code = exit_code::fine;
  std::string text;
};

struct outcome {
  exit_code code = exit_code::fine;
  std::vector<problem_found> problems;  // the gravest first
};

/// Whether being slower, or past a build limit, fails this result or is only information.
bool is_gated(const result& judged);

/// A candidate of `kduel tune` that failed, which is no failure of the result.
bool is_dropped(const result& judged, const side_result& side);

/// What one side contributes to the exit code. `fine` comes with no text.
problem_found judge_side(const result& judged, const case_result& owner, const side_result& side);

/// The same, with the title of its case before the text, as judge() lists it.
problem_found judge_side(const result& judged, const case_result& owner, const side_result& side,
                         const case_titles& titles);

outcome judge(const result& judged);

/// Writes into `measured`, as sides with the status `error`, whatever of `planned` is missing from it or was altered.
/// A file then fails wherever it is judged, with no need of the plan. Further cases stay, after the planned ones.
void hold_to_plan(result& measured, std::span<const case_result> planned);

/// 2 is graver than 3, then 4, 1 and 5.
bool is_graver(exit_code first, exit_code second);

/// A wrong old side whose new sides are all right.
bool is_fixed(const case_result& owner, const side_result& side);

}  // namespace kduel
