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
  EXPECT_STREQ(path_for(h100, 50'000, true), "shared");
  EXPECT_STREQ(path_for(t4, 20'000, true), "sliced");
  EXPECT_STREQ(path_for(t4, 50'000, true), "partitioned");
}

TEST(histogram_plan, takes_the_compact_table_only_for_long_inputs_where_the_other_does_not_fit) {
  const auto compact = [](u32 bins) { return make_plan({1U << 28U, 1, 1, bins, 4, 4, true}, h100).shared.compact; };
  EXPECT_FALSE(compact(14'000));
  EXPECT_TRUE(compact(15'000));
  EXPECT_STREQ(path_for(h100, 50'000, true, 1U << 20U), "sliced");
}

TEST(histogram_plan, partitions_only_long_inputs) {
  EXPECT_STREQ(path_for(h100, 1U << 24U), "partitioned");
  EXPECT_STREQ(path_for(h100, 1U << 24U, true), "partitioned");
  EXPECT_STREQ(path_for(h100, 1U << 24U, false, 1000), "direct");
}

TEST(histogram_plan, counts_directly_where_the_parts_would_be_too_many) {
  for (const bool range : {false, true}) {
    EXPECT_STREQ(path_for(h100, 28'000'000, range), "partitioned");
    EXPECT_STREQ(path_for(h100, 1U << 28U, range), "direct");
  }
}

/// The most samples that one block takes in a launch, with fixed shares.
u64 block_samples(const shape& problem, const plan& chosen) {
  const u64 samples = std::min(problem.pixels, chosen.batch_pixels) * problem.channels;
  const u64 round = chosen.shared.threads * vector_bytes / problem.sample_bytes;
  return divide_up(samples, round * (chosen.shared.blocks / chosen.shared.slices)) * round;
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
                        1 + u32(up_to_bits(28)),
                        1U << random.below(4),
                        4U << random.below(2),
                        random.chance(0.5)};
    const plan chosen =
        make_plan(problem, device, {.least_compact = up_to_bits(25), .least_partitioned = up_to_bits(21)});

    const u64 input_bytes = problem.pixels * channels * problem.sample_bytes;
    ASSERT_LE(chosen.scratch_bytes, input_bytes + u64{problem.bins} * problem.active_channels * problem.counter_bytes)
        << round;
    ASSERT_GE(chosen.batch_pixels, 1U) << round;
    ASSERT_LE(chosen.batch_pixels * channels, 1U << 31U) << round;
    if (problem.sample_bytes == 1) { ASSERT_STREQ(chosen.name(), "shared") << round; }
    if (chosen.taken == path::shared) {
      ASSERT_LT(chosen.shared.shared_bytes, device.shared_bytes) << round;
      ASSERT_LE(chosen.shared.blocks, device.multiprocessors) << round;
      if (chosen.shared.compact) {
        ASSERT_LT(block_samples(problem, chosen), 1U << detail::compact_count_bits) << round;
        ASSERT_EQ(chosen.shared.ticket_words, 0U) << round;
        ASSERT_EQ(chosen.shared.replicas, 1U) << round;
        ASSERT_GE(2 * detail::cell_notches * (chosen.shared.cells - 1),
                  detail::least_notches_per_two_bins * chosen.shared.width)
            << round;
      }
    } else if (chosen.taken == path::partitioned) {
      ASSERT_LT(std::max(chosen.partition.split_bytes, chosen.partition.tally_bytes), device.shared_bytes) << round;
      ASSERT_GE(u64{chosen.partition.channel_parts} << chosen.partition.width_bits, problem.bins) << round;
    }
  }
}

}  // namespace
}  // namespace tuned_histogram
