// Histograms written out in full, for the tests of the reference and of the variants.
#pragma once

#include "../reference.hpp"

#include <cmath>
#include <map>
#include <string>
#include <vector>

namespace kduel::kernels::histogram {

using counts = std::vector<std::uint64_t>;
using numbers = std::vector<long double>;

inline sample_types type_named(const std::string& name) {
  for (sample_types type;; ++type.index) {
    const char* found = nullptr;
    type.visit([&]<class Sample>() { found = type_name(detail::element_type_of<Sample>()); });
    if (found == nullptr) { throw error("no such sample type"); }
    if (name == found) { return type; }
  }
}

template <class T>
std::vector<T> converted(const numbers& values) {
  return {values.begin(), values.end()};
}

struct example {
  std::string name;
  std::string type;
  numbers samples;
  int bins = 0;  // even bins between two levels; 0 takes the levels as they are
  numbers levels;
  std::map<int, int> nonzero_counts;  // by bin

  /// Without its pointers.
  [[nodiscard]] task as_task() const {
    return {.type = type_named(type),
            .pixels = samples.size(),
            .bins = bins != 0 ? bins : static_cast<int>(levels.size()) - 1,
            .lower = levels.front(),
            .upper = levels.back()};
  }

  [[nodiscard]] counts stated(std::uint64_t repeats = 1) const {
    counts all(as_task().bins);
    for (const auto& [bin, count] : nonzero_counts) { all.at(bin) = count * repeats; }
    return all;
  }

  [[nodiscard]] counts by_reference() const {
    task job = as_task();
    counts found(job.bins);
    job.type.visit([&]<class Sample>() {
      const auto typed_levels = converted<level_t<Sample>>(levels);
      if (bins == 0) { job.levels = typed_levels.data(); }
      count_on_host<Sample>(job, [&](std::uint64_t i) { return static_cast<Sample>(samples[i]); }, found.data());
    });
    return found;
  }
};

/// The first seven have broken GPU libraries. The rest pin down the rules at their limits.
inline std::vector<example> hard_cases() {
  constexpr long double nan = NAN;
  constexpr long double inf = INFINITY;
  constexpr long double two_63 = 0x1p63L;
  return {
      {"float just under the upper level", "f32", {0.99999994F}, 256, {-1, 1}, {{255, 1}}},
      {"negative bytes", "i8", {-60, -1, 10, 63}, 4, {-60, 64}, {{0, 1}, {1, 1}, {2, 1}, {3, 1}}},
      {"a span wider than int16", "i16", {-32768, 0, 32766}, 100, {-32768, 32767}, {{0, 1}, {50, 1}, {99, 1}}},
      {"a span wider than int32", "i32", {0}, 100, {-1.5e9, 1.5e9}, {{50, 1}}},
      {"a bin for every int16", "i16", {32767}, 65536, {-32768, 32768}, {{65535, 1}}},
      {"bins of unequal whole widths",
       "i32",
       {2, 6, 7, 2, 3, 0, 2, 2, 6, 999},
       7,
       {0, 12},
       {{0, 1}, {1, 5}, {3, 2}, {4, 1}}},
      {"NaN", "f32", {nan, 0.55F}, 10, {0, 1}, {{5, 1}}},

      {"double just under the upper level", "f64", {1 - 0x1p-53L, 1, nan, inf, -inf}, 256, {-1, 1}, {{255, 1}}},
      {"a bin for every byte", "u8", {0, 128, 255}, 256, {0, 256}, {{0, 1}, {128, 1}, {255, 1}}},
      {"more bins than values", "i32", {-1, 0, 1, 2, 3}, 10, {0, 3}, {{0, 1}, {3, 1}, {6, 1}}},
      {"one bin", "i32", {4, 5, 5, 6}, 1, {5, 6}, {{0, 2}}},
      // The span is 2^64 - 1, which three divides: bin 1 starts at -2^63 + 6148914691236517205.
      {"all of int64",
       "i64",
       {-two_63, -3074457345618258604.0L, -3074457345618258603.0L, two_63 - 2, two_63 - 1},
       3,
       {-two_63, two_63 - 1},
       {{0, 2}, {1, 1}, {2, 1}}},
      {"repeated levels", "i32", {0, 1, 4, 5, 8, 9}, 0, {1, 1, 5, 5, 5, 9, 9}, {{1, 2}, {4, 2}}},
      {"equal levels", "i32", {2, 3, 4}, 0, {3, 3, 3}, {}},
      {"levels of negative bytes", "i8", {-128, -1, 0, 127}, 0, {-128, -1, 0, 128}, {{0, 1}, {1, 1}, {2, 2}}},
      {"infinite levels",
       "f64",
       {-inf, -1, -0.0L, 0.5, 1e300, inf, nan},
       0,
       {-inf, 0, 1, inf},
       {{0, 2}, {1, 2}, {2, 1}}},
  };
}

/// More than 2^32 samples, all in one bin: too many to write out.
inline constexpr std::uint64_t long_run = (std::uint64_t{1} << 32U) + 5;

}  // namespace kduel::kernels::histogram
