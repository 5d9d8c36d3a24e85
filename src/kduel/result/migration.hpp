// Brings results of earlier format versions up to the present one.
#pragma once

#include <kduel/base/json.hpp>
#include <kduel/result/result.hpp>

namespace kduel::version1 {

/// On the top object of a file, before it is read.
void rename_members(json& summary);

void migrate(case_result& one);

/// With all its cases.
void migrate(result& whole);

}  // namespace kduel::version1
