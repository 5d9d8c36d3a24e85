#include "plan.hpp"

#include <kduel/workload/rng.hpp>

#include <gtest/gtest.h>

#include <array>

namespace tuned_histogram {
namespace {

constexpr device_limits h100{132, 227 * 1024};
constexpr device_limits rtx4090{128, 99 * 1024};
constexpr device_limits t4{40, 64 * 1024};

const char* path_for(const device_limits& device, u32 bins, bool range = false, u64 pixels = 1U << 28U) {
  return make_plan({pixels, 1, 1, bins, 4, 4, range}, device).name();
}

TEST(histogram_plan, follows_the_shared_memory_of_the_device) {
  EXPECT_STREQ(path_for(h100, 50'000), "shared");
  EXPECT_STREQ(path_for(rtx4090, 50'000), "sliced");
  EXPECT_STREQ(path_for(h100, 100'000), "sliced");
  EXPECT_STREQ(path_for(t4, 100'000), "partitioned");
  EXPECT_STREQ(path_for(h100, 8192, true), "shared");
  EXPECT_STREQ(path_for(t4, 8192, true), "sliced");
}

TEST(histogram_plan, partitions_only_long_inputs) {
  EXPECT_STREQ(path_for(h100, 1U << 24U), "partitioned");
  EXPECT_STREQ(path_for(h100, 1U << 24U, true), "partitioned");
  EXPECT_STREQ(path_for(h100, 1U << 24U, false, 1000), "direct");
}

TEST(histogram_plan, packs_the_flush_and_spares_l1_only_for_many_counters) {
  const auto shared = [](u32 bins) { return make_plan({7'000'000, 1, 1, bins, 4, 8, false}, h100).shared; };
  EXPECT_EQ(shared(8192).packed_words, 0U);
  EXPECT_EQ(shared(50'001).packed_words, 25'001U);
  EXPECT_EQ(shared(49'000).threads, block_threads);
  EXPECT_LT(shared(50'000).threads, block_threads);
}

TEST(histogram_plan, stays_within_every_limit) {
  for (int round = 0; round < 100'000; ++round) {
    kduel::rng random(2, round);
    const auto up_to_bits = [&](u32 bits) { return random.below(u64{1} << random.below(bits + 1)); };
    const device_limits device = std::array{h100, rtx4090, t4, device_limits{1, 48 * 1024}}[random.below(4)];
    const u32 channels = 1 + random.below(4);
    const shape problem{up_to_bits(36),
                        channels,
                        1 + random.below(channels),
                        1 + u32(up_to_bits(24)),
                        1U << random.below(4),
                        4U << random.below(2),
                        random.chance(0.5)};
    const plan chosen = make_plan(problem, device, {.least_partitioned = up_to_bits(21)});

    const u64 input_bytes = problem.pixels * channels * problem.sample_bytes;
    ASSERT_LE(chosen.scratch_bytes, input_bytes + u64{problem.bins} * problem.active_channels * problem.counter_bytes)
        << round;
    ASSERT_GE(chosen.batch_pixels, 1U) << round;
    ASSERT_LE(chosen.batch_pixels * channels, 1U << 31U) << round;
    if (problem.sample_bytes == 1) { ASSERT_STREQ(chosen.name(), "shared") << round; }
    if (chosen.taken == path::shared) {
      ASSERT_LT(chosen.shared.shared_bytes, device.shared_bytes) << round;
      ASSERT_LE(chosen.shared.blocks, device.multiprocessors) << round;
    } else if (chosen.taken == path::partitioned) {
      ASSERT_LT(std::max(chosen.partition.split_bytes, chosen.partition.tally_bytes), device.shared_bytes) << round;
      ASSERT_GE(u64{chosen.partition.channel_parts} << chosen.partition.width_bits, problem.bins) << round;
    }
  }
}

}  // namespace
}  // namespace tuned_histogram
