// The keys of a sweep file that say which cases there are.
#pragma once

#include <kduel/sweep/sweep.hpp>

namespace kduel {

/// Reads "axes", the macro axes of "defines", "zip", "exclude" and "cases", and the settings that cases inherit.
void read_axes(const node& top, sweep& into);

}  // namespace kduel
