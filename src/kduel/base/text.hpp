// Small things done to text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kduel {

using strings = std::vector<std::string>;

strings split(std::string_view text, char separator);
std::string join(const strings& parts, std::string_view separator);
std::string_view trim(std::string_view text);
bool contains(const strings& list, std::string_view wanted);

/// ": why", or nothing if no reason is known.
std::string because(std::string_view why);

/// `unknown KIND "name"; did you mean "nearest"? (known: ...)`
std::string unknown_name(std::string_view kind, std::string_view name, const strings& known);

/// Spells out control characters, so that users' text cannot steer a terminal.
std::string printable(std::string_view text, bool keep_line_breaks = false);

/// A command as it would be typed into a POSIX shell. For showing only: kduel runs nothing through a shell.
std::string shell_words(const strings& arguments);

/// The arguments that `shell_words` was given.
strings split_shell_words(std::string_view words);

/// Cuts each absolute path down to its last part, since results are committed and shared.
std::string without_absolute_paths(std::string_view text);

/// The same for text that tells things apart, such as a label: a few digits stand for the folders that were cut.
std::string portable_name(std::string_view text);

/// "13.2 GB"
std::string bytes_text(double bytes);

}  // namespace kduel
