// Ranks the counters of two kernels by how far they moved.
#pragma once

#include <kduel/explain/counters.hpp>

namespace kduel::explain {

struct movement {
  std::string counter;
  std::string old_text;
  std::string new_text;
  double distance = 0;
};

/// The furthest first, and then the stalls. What hardly moved, or is too small to matter on both sides, is left out.
std::vector<movement> movements_of(const counters& before, const counters& after);

}  // namespace kduel::explain
