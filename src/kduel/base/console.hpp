// Messages and progress. They go to standard error, which leaves standard output to the tables.
#pragma once

#include <cstddef>
#include <string_view>

namespace kduel {

void tell(std::string_view message);

/// A bar on a terminal; elsewhere a line now and then.
void show_progress(std::size_t done, std::size_t total, std::string_view doing);
void end_progress();

/// Writes to standard output, or fails.
void print(std::string_view text);

/// Whether standard output is a terminal whose user has not asked for plain text.
bool wants_colour();

}  // namespace kduel
