#include "testing/examples.hpp"

#include <kduel/workload/rng.hpp>

#include <gtest/gtest.h>

namespace kduel::kernels::histogram {
namespace {

TEST(histogram_reference, gets_the_hard_cases_right) {
  for (const example& given : hard_cases()) { EXPECT_EQ(given.by_reference(), given.stated()) << given.name; }
}

TEST(histogram_reference, counts_past_32_bits_in_one_bin) {
  counts found(2);
  const task job{.pixels = long_run, .bins = 2, .lower = 0, .upper = 256};
  count_on_host<std::uint8_t>(job, [](std::uint64_t) { return 200; }, found.data());
  EXPECT_EQ(found, (counts{0, long_run}));
}

TEST(histogram_reference, counts_each_active_channel_apart) {
  const int samples[] = {0, 1, 1, 0, 0, 1, 0, 1, 1};
  counts found(4);
  const task job{.pixels = 3, .channels = 3, .active_channels = 2, .bins = 2, .lower = 0, .upper = 2};
  count_on_host<int>(job, [&](std::uint64_t i) { return samples[i]; }, found.data());
  EXPECT_EQ(found, (counts{3, 0, 1, 2}));
}

TEST(histogram_reference, even_bins_equal_a_search_of_their_levels) {
  for (int round = 0; round < 200; ++round) {
    rng random(1, round);
    const int bins = 1 + random.below(70);
    const int lower = random.below(200) - 100;
    const int span = 1 + random.below(300);
    example even{.type = "i32",
                 .bins = bins,
                 .levels = {static_cast<long double>(lower), static_cast<long double>(lower + span)}};
    for (int x = lower - 2; x < lower + span + 2; ++x) { even.samples.push_back(x); }
    example searched{.type = "i32", .samples = even.samples};
    for (int i = 0; i <= bins; ++i) {
      const int first_in_bin = lower + (i * span + bins - 1) / bins;
      searched.levels.push_back(first_in_bin);
    }
    ASSERT_EQ(even.by_reference(), searched.by_reference()) << "round " << round;
  }
}

}  // namespace
}  // namespace kduel::kernels::histogram
