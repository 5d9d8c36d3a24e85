// What `kduel explain` says of one comparison: where the time went, what moved there, and the likely cause.
#pragma once

#include <kduel/explain/profiler.hpp>
#include <kduel/report/breakdown.hpp>

namespace kduel::explain {

/// The slowest `slower` row, or else the fastest `faster` one, or else the one that gained least. `side` may be empty.
std::optional<report::row> worst_row(const result& whole, std::string_view side, const selection& chosen);

/// The functions whose counters could explain the row. None if its trace says all that there is to say.
strings functions_to_profile(const report::row& compared);

/// Adds machine code to those launches that the explanation will show.
void add_machine_code(profile& taken, const report::row& compared);

report::document explanation_of(const report::row& compared, const profile& taken);

}  // namespace kduel::explain
