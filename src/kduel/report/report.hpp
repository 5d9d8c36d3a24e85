// Turns a result into text for people and programs.
#pragma once

#include <kduel/result/result.hpp>

namespace kduel {

enum class report_format { table, md, html, csv, junit };
constexpr auto names_of(report_format /*tag*/) { return std::array{"table", "md", "html", "csv", "junit"}; }

/// `colour` applies to the terminal table alone.
std::string render_report(const result& reported, report_format format, bool colour);

}  // namespace kduel
