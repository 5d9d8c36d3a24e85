#include "replication.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace kduel::kernels::groupby {
namespace {

/// Eight 8-byte columns and a count, in 14,000 bytes, over 1,056 blocks.
constexpr block_load published_load(u32 rows) { return {14000, 8, 8, rows / 1056}; }

std::vector<u32> factors(replication_rule rule, u32 slot_budget, const block_load& load) {
  std::vector<u32> found;
  for (const u32 groups : {1, 2, 3, 4, 7, 16, 33, 64, 127}) {
    found.push_back(replication_factor(rule, slot_budget, groups, load));
  }
  return found;
}

block_load random_load(rng& random) {
  return {random.below(1U << random.below(18)), 1 + random.below(1U << random.below(11)), random.chance(0.5) ? 4U : 8U,
          random.below(1U << random.below(24))};
}

TEST(replication, old_rule_fills_32_slots_whatever_the_budget) {
  const std::vector<u32> expected{32, 16, 10, 8, 4, 2, 1, 1, 1};
  EXPECT_EQ(factors(replication_rule::fixed32, 0, published_load(200'000'000)), expected);
  EXPECT_EQ(factors(replication_rule::fixed32, 1024, published_load(1000)), expected);
}

TEST(replication, lane_rule_gives_the_published_factors) {
  EXPECT_EQ(factors(replication_rule::per_lane, 0, published_load(200'000'000)),
            (std::vector<u32>{32, 32, 32, 32, 25, 11, 5, 2, 1}));
  EXPECT_EQ(factors(replication_rule::per_lane, 0, published_load(1'000'000)),
            (std::vector<u32>{32, 32, 32, 29, 16, 7, 3, 1, 1}));
}

TEST(replication, slot_budget_overrides_the_lane_rule_in_both_directions) {
  const block_load load = published_load(200'000'000);
  EXPECT_EQ(factors(replication_rule::per_lane, 256, load), (std::vector<u32>{256, 128, 85, 64, 36, 16, 7, 4, 2}));
  EXPECT_EQ(factors(replication_rule::per_lane, 4, load), (std::vector<u32>{4, 2, 1, 1, 1, 1, 1, 1, 1}));
}

TEST(replication, lane_rule_stays_between_the_old_factor_and_32_and_never_adds_a_pass) {
  for (int seed = 0; seed < 20000; ++seed) {
    rng random(seed, 0);
    const block_load load = random_load(random);
    const u32 groups = 1 + random.below(most_block_groups);
    const u32 factor = per_lane_factor(groups, load);
    ASSERT_GE(factor, fixed32_factor(groups)) << seed;
    ASSERT_LE(factor, 32U) << seed;
    ASSERT_TRUE(factor == fixed32_factor(groups) || columns_in_pass(0, factor * groups, load).count) << seed;
  }
}

TEST(replication, a_budget_takes_one_pass_in_the_bytes_reserved_for_it) {
  for (int seed = 0; seed < 20000; ++seed) {
    rng random(seed, 0);
    block_load load = random_load(random);
    const u32 budget = 1 + random.below(2000);
    load.shared_bytes = bytes_for_budget(budget, load);
    ASSERT_TRUE(columns_in_pass(0, budget, load).count) << seed;
  }
}

TEST(replication, passes_fit_and_make_progress_wherever_one_column_fits) {
  for (int seed = 0; seed < 5000; ++seed) {
    rng random(seed, 0);
    const block_load load = random_load(random);
    if (!one_column_fits(load)) { continue; }
    const u32 groups = 1 + random.below(most_block_groups);
    const u32 slots = groups * per_lane_factor(groups, load);
    u32 done = 0;
    for (pass_columns held{}; !held.count; done += held.values) {
      held = columns_in_pass(done, slots, load);
      ASSERT_TRUE(held.values > 0 || held.count) << seed;
      ASSERT_LE(held.values * column_bytes(slots, load.value_bytes) + held.count * column_bytes(slots, count_bytes),
                load.shared_bytes);
    }
    ASSERT_EQ(done, load.value_columns) << seed;
  }
}

TEST(replication, columns_stay_aligned_with_an_odd_number_of_slots) {
  EXPECT_EQ(column_bytes(33, 4), 144U + 48U);
  EXPECT_EQ(column_bytes(33, 8), 272U + 48U);
}

TEST(replication, a_column_must_fit_with_a_slot_for_each_of_128_groups) {
  EXPECT_TRUE(one_column_fits({1152, 8, 8, 1000}));
  EXPECT_FALSE(one_column_fits({1151, 8, 8, 1000}));
}

}  // namespace
}  // namespace kduel::kernels::groupby
