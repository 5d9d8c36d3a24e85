#include "inputs.hpp"
#include "testing/device_case.hpp"

#include <algorithm>
#include <numeric>

namespace kduel::kernels::histogram {
namespace {

using histogram_inputs = gpu_test;

std::vector<int> levels_of(spacing spaced, int bins, int lower, int upper) {
  const task job{.type = type_named("i32"), .bins = bins, .lower = 1.0L * lower, .upper = 1.0L * upper};
  const device_case data(job, true);
  generate_levels(data.job, data.levels(), spaced, 1);
  return device_case::download<int>(data.levels(), bins + 1);
}

TEST_F(histogram_inputs, levels_have_the_spacing_asked_for) {
  EXPECT_EQ(levels_of(spacing::even, 4, -4, 8), (std::vector{-4, -1, 2, 5, 8}));
  EXPECT_EQ(levels_of(spacing::geometric, 5, 1, 32), (std::vector{1, 2, 4, 8, 16, 32}));
  const std::vector<int> jittered = levels_of(spacing::jittered, 1000, 0, 100'000);
  EXPECT_NE(jittered, levels_of(spacing::even, 1000, 0, 100'000));
  for (int i = 0; i <= 1000; ++i) { ASSERT_LE(std::abs(jittered[i] - 100 * i), 25) << i; }
}

TEST_F(histogram_inputs, levels_never_decrease) {
  for (const spacing spaced : {spacing::jittered, spacing::even, spacing::geometric}) {
    for (const int upper : {1, 1000, 2'000'000'000}) {
      EXPECT_TRUE(std::ranges::is_sorted(levels_of(spaced, 100'000, -upper, upper))) << upper;
    }
  }
}

TEST_F(histogram_inputs, only_edge_samples_fall_outside_the_bins) {
  const device_case data({.type = type_named("f64"), .pixels = 70'000, .bins = 10, .lower = -3, .upper = 4}, false);
  const auto counted = [&](double edge_fraction) {
    generate_samples(data.job, data.samples(), distribution::uniform, edge_fraction, 1);
    const counts found = data.count(run_reference);
    return std::accumulate(found.begin(), found.end(), 0.0);
  };
  EXPECT_EQ(counted(0), 70'000);
  EXPECT_NEAR(counted(1), 20'000, 1000);  // two of the seven edges are inside
}

}  // namespace
}  // namespace kduel::kernels::histogram
