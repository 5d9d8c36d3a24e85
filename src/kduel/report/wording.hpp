// How figures and users' text are spelled in reports. kduel's own words are ASCII, so that any locale shows them.
#pragma once

#include <kduel/base/text.hpp>
#include <kduel/judge/wording.hpp>
#include <kduel/stats/verdict.hpp>

#include <cstdint>
#include <map>
#include <optional>

namespace kduel::report {

/// Stands for a figure that is absent, or is no finite number.
inline constexpr const char* no_figure = "-";

/// Absent unless both are positive and their ratio is finite.
std::optional<double> ratio_of(std::optional<double> top, std::optional<double> bottom);

/// With `digits` significant figures, at most 13 characters long: "2.021", "0.987", "1350".
std::string figure_text(std::optional<double> figure, int digits, std::string_view unit = "");

/// "2.013-2.030"
std::string interval_text(const std::optional<interval>& speedups);

/// "4.71 ms"
std::string time_text(std::optional<double> seconds);

using kduel::pace_text;

/// "1 case", "2 cases"
std::string count_text(std::size_t count, std::string_view noun);

/// The first `most`, and then how many more there are.
std::string list_text(strings items, std::size_t most);

/// "LDG.E.128=4 STL=2"
std::string opcodes_text(const std::map<std::string, std::int64_t>& opcodes);

/// Valid UTF-8 on one line, with nothing in it that steers a terminal, reverses the text or is barred from XML.
std::string plain(std::string_view text);

/// Plain, and safe as the text or an attribute of HTML or XML.
std::string markup_text(std::string_view text);

/// The terminal columns that plain text takes. Where terminals disagree, the wider reading.
std::size_t width_of(std::string_view text);

/// The longest start of plain text that fits.
std::string_view start_of(std::string_view text, std::size_t width);

/// Plain, and cut with "..." if it is wider than `width`.
std::string clipped(std::string_view text, std::size_t width);

}  // namespace kduel::report
