// Joins repeated runs of one case.
#pragma once

#include <kduel/result/result.hpp>

namespace kduel {

/// Each side keeps the median of every run that was right, its worst verdict, and its worst failure.
void add_repeat(case_result& kept, case_result repeat);

}  // namespace kduel
