// Kernels' names, which templates can make thousands of characters long, cut down to fit a table.
#pragma once

#include <map>
#include <set>
#include <string>

namespace kduel::report {

/// A short name for each demangled one. No two are equal: those that would be end in the words that tell them apart.
std::map<std::string_view, std::string> short_names(const std::set<std::string_view>& names);

/// Without namespaces, template arguments and parameters.
std::string function_name(std::string_view name);

/// The runs of letters and digits in a name.
std::set<std::string> words_in(std::string_view name);

}  // namespace kduel::report
