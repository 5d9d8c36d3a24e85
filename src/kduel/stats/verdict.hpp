// What a comparison concluded, however it was measured.
#pragma once

#include <array>
#include <optional>

namespace kduel {

/// From best to worst.
enum class verdict { faster, same, not_slower, undecided, slower };
constexpr auto names_of(verdict /*tag*/) { return std::array{"faster", "same", "not_slower", "undecided", "slower"}; }

/// The chance that a whole sweep of unchanged code is called `slower`.
inline constexpr double error_rate = 0.05;

inline constexpr double default_threshold = 0.02;

struct interval {
  double low = 0;
  double high = 0;
};

struct finding {
  kduel::verdict verdict = verdict::undecided;
  double speedup = 1;  // old time / new time
  std::optional<interval> speedup_interval;
  std::optional<double> total_ratio;  // total new time / total old time

  /// Whether a slowdown of twice the threshold has not been ruled out.
  [[nodiscard]] bool admits_large_slowdown(double threshold) const {
    const double large = 1 + 2 * threshold;
    return !speedup_interval || 1 / speedup_interval->low >= large || total_ratio.value_or(1) >= large;
  }
};

}  // namespace kduel
