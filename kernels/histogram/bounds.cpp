#include "bounds.hpp"

#include <algorithm>
#include <cmath>

namespace kduel::kernels::histogram {
namespace {

constexpr int values_per_bin = 5;  // not a power of two, which would turn the division into a shift

template <class... Values>
[[noreturn]] void refuse_with(const char* format, Values... values) {
  char cause[200];
  std::snprintf(cause, sizeof cause, format, values...);
  refuse(cause);
}

template <class Sample>
bounds resolve(int bins, std::optional<double> given_lower, std::optional<double> given_upper) {
  using level = level_t<Sample>;
  const char* name = type_name(detail::element_type_of<Sample>());
  const auto least = static_cast<long double>(std::numeric_limits<Sample>::lowest());
  const auto most = static_cast<long double>(std::numeric_limits<Sample>::max()) + (sizeof(level) > sizeof(Sample));
  const auto as_level = [&](const char* axis, long double value) -> long double {
    if (!(value >= least && value <= most)) {
      refuse_with("%s is %.19Lg, but levels of %s samples lie from %.19Lg to %.19Lg", axis, value, name, least, most);
    }
    if (std::is_integral_v<Sample> && value != std::floor(value)) {
      refuse_with("%s is %Lg, but levels of %s samples are whole numbers", axis, value, name);
    }
    return static_cast<level>(value);
  };

  const long double lower = as_level("lower", given_lower.value_or(0));
  const long double upper =
      as_level("upper", given_upper ? *given_upper : std::min(lower + values_per_bin * bins, most));
  if (lower > upper) {
    refuse_with("the levels are out of order: lower (%.10Lg) is above upper (%.10Lg)", lower, upper);
  }
  if (lower == upper) { refuse_with("the range is empty: lower and upper are both %.10Lg as %s", lower, name); }
  if constexpr (std::is_floating_point_v<Sample>) {
    const Sample span = static_cast<Sample>(upper) - static_cast<Sample>(lower);
    if (std::isinf(span)) { refuse_with("the range is too wide: upper - lower overflows %s", name); }
    if (std::isinf(static_cast<Sample>(bins) / span)) {
      refuse_with("the range is too narrow: bins / (upper - lower) overflows %s", name);
    }
  }
  return {lower, upper};
}

}  // namespace

bounds resolve_bounds(sample_types type, int bins, std::optional<double> lower, std::optional<double> upper) {
  if (bins < 1) { refuse_with("bins is %d, but a histogram needs at least 1", bins); }
  bounds resolved{};
  type.visit([&]<class Sample>() { resolved = resolve<Sample>(bins, lower, upper); });
  return resolved;
}

}  // namespace kduel::kernels::histogram
