// The report of a trend: where times changed, and each series as a whole.
#pragma once

#include <kduel/report/report.hpp>
#include <kduel/result/trend.hpp>

namespace kduel {

/// Fails as bad input for the formats that are made for one result: csv and junit.
std::string render_trend(const trend& shown, report_format format, bool colour);

}  // namespace kduel
