// The host's steady clock.
#pragma once

#include <algorithm>
#include <chrono>

namespace kduel {

inline double seconds_now() {
  static const auto start = std::chrono::steady_clock::now();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The least step of seconds_now.
inline double clock_step() {
  static const double step = [] {
    double least = 1;
    for (int attempt = 0; attempt < 32; ++attempt) {
      const double start = seconds_now();
      double end = start;
      while (end == start) { end = seconds_now(); }
      least = std::min(least, end - start);
    }
    return least;
  }();
  return step;
}

}  // namespace kduel
