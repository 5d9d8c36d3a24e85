// What several subcommands do alike.
#pragma once

#include "commands.hpp"

#include <kduel/drive/session.hpp>
#include <kduel/report/report.hpp>

namespace kduel::cli {

/// Parses an option's text, and names the option if that fails.
template <class T>
std::optional<T> parsed(const char* option, const std::optional<std::string>& text, T (*parse)(const value&)) {
  if (!text) { return std::nullopt; }
  return place::option(option).blame([&] { return parse(*text); });
}

report_format format_of(const arguments& given);
revisions revisions_of(const arguments& given);
axis_set chosen_axes(const arguments& given);
session_options session_options_of(const arguments& given);

/// Tries -o before any work is done, and refuses it if it names one of `protected_files`.
void check_output(const arguments& given, const strings& protected_files);

/// Writes a report to -o, or prints it. `render` is told whether to use colour.
void deliver(const arguments& given, const std::function<std::string(bool)>& render);

/// Prints the report, and returns the result's exit code.
exit_code conclude(const result& whole, report_format format);

}  // namespace kduel::cli
