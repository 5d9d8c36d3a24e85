// Multiplies a sweep's axes out into cases.
#pragma once

#include <kduel/sweep/axis_type.hpp>
#include <kduel/sweep/sweep.hpp>

namespace kduel {

struct swept_case {
  named_values axes;  // the workload's in its own order, then the macros
  case_settings settings;
};

/// "name=v1,v2", as -a takes it.
axis_values parse_axis_option(const std::string& text);

/// Counts without expanding, and before any workload is known.
void require_few_enough_cases(const sweep& swept);

/// The sweep's macro axes as types, to follow a workload's own.
std::vector<axis_type> macro_types(const sweep& swept);

/// `chosen` replaces the values of an axis; where "zip" or "cases" ties the axis to others, it picks among them.
/// Chosen axes that are not in `types` are ignored, since they may belong to another sweep.
std::vector<swept_case> expand(const sweep& swept, const std::vector<axis_type>& types, const axis_set& chosen);

/// Every combination of the macro axes that a case could have, each of which needs its own build.
std::vector<named_values> macro_settings(const sweep& swept, const axis_set& chosen);

/// As it follows -DNAME=.
std::string macro_text(const value& given);

}  // namespace kduel
