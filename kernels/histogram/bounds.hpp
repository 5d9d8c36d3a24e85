// The `lower` and `upper` axes: their defaults, and what is refused.
#pragma once

#include "task.hpp"

#include <optional>

namespace kduel::kernels::histogram {

struct bounds {
  long double lower;
  long double upper;
};

/// By default 0 and five values a bin, within the type. Refuses bounds that make no histogram, and says why.
bounds resolve_bounds(sample_types type, int bins, std::optional<double> lower, std::optional<double> upper);

}  // namespace kduel::kernels::histogram
