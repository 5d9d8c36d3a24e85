// Where time per byte jumps between neighbours on an axis.
#pragma once

#include <kduel/result/result.hpp>

namespace kduel {

/// The least rise in time per byte that counts.
inline constexpr double cliff_factor = 1.3;

struct cliff {
  std::string axis;
  std::string label;
  std::size_t before = 0;  // positions in the cases
  std::size_t after = 0;
  double factor = 1;
  bool exact = false;  // no whole number lies between the two values
};

/// Neighbours differ in one numeric axis and nothing else. Sorted by `after`.
std::vector<cliff> find_cliffs(const std::vector<case_result>& cases);

}  // namespace kduel
