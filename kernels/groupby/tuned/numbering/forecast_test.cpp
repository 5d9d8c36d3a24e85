#include "numbering_plan.hpp"

#include <kduel/workload/rng.hpp>

#include <gtest/gtest.h>

#include <map>

namespace tuned_groupby::detail {
namespace {

constexpr tuning h100{.multiprocessors = 132, .shared_bytes = 195 * 1024, .cache_bytes = 25U << 20U};
constexpr u32 large_input = 200'000'000;

/// What the device's sample would see of uniform keys.
sightings sample_of(u32 groups, int seed) {
  constexpr u32 rows = 3072;
  kduel::rng random(seed, 0);
  std::map<u32, u32> times;
  for (u32 row = 0; row < rows; ++row) { ++times[random.below(groups)]; }
  sightings seen{.keys = static_cast<u32>(times.size()), .neighbours = rows, .changes = rows, .scattered = true};
  for (const auto& [key, count] : times) {
    seen.frequent += count >= 16 ? 1 : 0;
    seen.seen_twice += count == 2 ? 1 : 0;
    seen.seen_once += count == 1 ? 1 : 0;
  }
  return seen;
}

numbering_job job_of(u32 columns) {
  return {large_input, large_input, 132, 180 * 1024, columns, 8, 8, may_defer(h100, large_input, columns, false)};
}

numbering_plan plan_for(u32 groups, u32 columns) { return plan_numbering(h100, job_of(columns), sample_of(groups, 1)); }

TEST(tuned_forecast, makes_room_for_uniform_keys_without_leaving_the_cache) {
  for (int seed = 0; seed < 10; ++seed) {
    for (const u32 groups : {1U, 200U, 3000U, 100'000U}) {
      const sightings seen = sample_of(groups, seed);
      EXPECT_NEAR(expected_groups(seen, large_input), groups, groups * 0.4) << seed;
      EXPECT_GE(first_room(h100, seen, large_input, large_input), groups) << seed;
    }
    EXPECT_LE(first_room(h100, sample_of(1'000'000, seed), large_input, large_input), h100.cached_groups) << seed;
  }
}

TEST(tuned_forecast, counts_the_runs_of_sorted_keys) {
  const sightings seen{.keys = 798, .seen_once = 798, .neighbours = 3072, .changes = 30, .scattered = false};
  EXPECT_NEAR(expected_groups(seen, 10'000'000), 100'000, 15'000);
}

TEST(tuned_numbering_plan, takes_one_stage_unless_a_column_fits_in_a_block_or_the_totals_outgrow_the_cache) {
  EXPECT_EQ(plan_for(300, 8).adding.stages, 1U);
  EXPECT_EQ(plan_for(3000, 8).adding.stages, 2U);
  EXPECT_EQ(plan_for(3000, 1).adding.stages, 1U);
  EXPECT_EQ(plan_for(100'000, 8).adding.stages, 1U);
  EXPECT_EQ(plan_for(1'000'000, 8).adding.stages, 2U);
  EXPECT_TRUE(plan_for(1'000'000, 8).counters.in_bits);
}

TEST(tuned_numbering_plan, adds_no_launch_to_an_input_that_only_just_needs_a_second_tile) {
  EXPECT_FALSE(may_defer(h100, 132 * 8192 + 1, 8, true));
  EXPECT_TRUE(may_defer(h100, 2'000'000, 4, false));
}

TEST(tuned_numbering_plan, counts_a_million_groups_in_bits_even_if_no_sampled_key_repeats) {
  const sightings unlucky{.keys = 3072, .seen_once = 3072, .neighbours = 3072, .changes = 3072, .scattered = true};
  EXPECT_TRUE(plan_numbering(h100, job_of(8), unlucky).counters.in_bits);
}

TEST(tuned_numbering_plan, keeps_a_memo_only_if_it_can_hold_many_of_the_keys) {
  EXPECT_GT(2 * plan_for(10'000, 8).memo_pairs, 10'000U);
  EXPECT_EQ(plan_for(1'000'000, 8).memo_pairs, 0U);
}

TEST(tuned_numbering_plan, stays_within_its_memory_whatever_the_sample_saw) {
  for (int seed = 0; seed < 50000; ++seed) {
    kduel::rng random(seed, 0);
    const auto up_to = [&](u32 most_value) { return 1 + random.below(most(most_value >> random.below(24), 1U)); };
    const tuning tuned{.shared_bytes = 227U << 10U,
                       .cache_bytes = up_to(100U << 20U),
                       .cached_groups = least_cached_groups + up_to(1U << 22U)};
    const u32 rows = up_to(0x7fffffff);
    const u32 columns = random.below(launch_columns + 1);
    const numbering_job job{.rows = rows,
                            .capacity = random.chance(0.3) ? least(rows, 65536U) : rows,
                            .blocks = 1 + random.below(200U),
                            .free_bytes = least_shared_bytes - (15U << 10U) + random.below(180U << 10U),
                            .columns = columns,
                            .total_bytes = random.chance(0.5) ? 4U : 8U,
                            .entry_bytes = random.chance(0.5) ? 8U : 16U,
                            .may_defer = may_defer(tuned, rows, columns, random.chance(0.1))};
    sightings seen{.keys = up_to(least(job.capacity, 3072U) + 1) - 1, .neighbours = 3072};
    seen.seen_once = random.chance(0.2) ? seen.keys : random.below(seen.keys + 1);
    seen.seen_twice = up_to(seen.keys - seen.seen_once + 1) - 1;
    seen.frequent = random.below(seen.keys - seen.seen_once - seen.seen_twice + 1);
    seen.changes = seen.neighbours + 1 - up_to(seen.neighbours + 1);
    seen.scattered = random.chance(0.7);
    const numbering_plan chosen = plan_numbering(tuned, job, seen);

    ASSERT_GE(chosen.room, most(seen.keys, 1U)) << seed;
    ASSERT_LE(chosen.room, job.capacity) << seed;
    const counter_plan& counters = chosen.counters;
    ASSERT_TRUE(counters.in_bits || counters.packed_bytes == 0 ||
                counters.word_groups + counters.packed_bytes <= chosen.room)
        << seed;
    ASSERT_EQ(counters.all_bytes() % 16, 0U) << seed;
    ASSERT_TRUE(chosen.adding.stages == 1 || job.may_defer) << seed;
    const u64 slots =
        chosen.adding.stages == 1 ? divide_up(columns, chosen.adding.width) * batch_slots(chosen.adding) : 0;
    const u64 memo_bytes = u64{chosen.memo_pairs} * 2 * job.entry_bytes;
    ASSERT_TRUE(slots == 0 || memo_bytes == 0) << seed;
    ASSERT_LE(counters.all_bytes() + slots * job.total_bytes + memo_bytes, job.free_bytes) << seed;
    ASSERT_LE(chosen.least_slots, most(table_slots(tuned, job.capacity), sparse_slots(tuned, job.capacity))) << seed;
    for (u32 room = chosen.room;;) {
      ASSERT_GT(table_slots(tuned, room), room) << seed;
      ASSERT_LE(table_slots(tuned, room), table_slots(tuned, job.capacity)) << seed;
      if (room == job.capacity) { break; }
      const u32 grown = more_room(tuned, seen, room, room + 1, job.capacity);
      ASSERT_GT(grown, room) << seed;
      room = grown;
    }
  }
}

}  // namespace
}  // namespace tuned_groupby::detail
