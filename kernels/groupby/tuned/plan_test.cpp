#include "plan.hpp"

#include <kduel/workload/rng.hpp>

#include <gtest/gtest.h>

namespace tuned_groupby::detail {
namespace {

constexpr tuning h100{.multiprocessors = 132, .shared_bytes = 195 * 1024, .cache_bytes = 25U << 20U};

plan default_shape(u32 groups) {
  return make_plan(h100, {200'000'000, groups, 8, 8, groups <= few_keys_limit(h100, 8), true});
}

TEST(tuned_plan, keeps_its_path_from_128_to_129_groups_and_moves_on_as_memory_runs_out) {
  EXPECT_EQ(default_shape(128).route, path::private_slots);
  EXPECT_EQ(default_shape(129).route, path::private_slots);
  EXPECT_EQ(default_shape(10'000).route, path::shared_atomics);
  EXPECT_EQ(default_shape(100'000).route, path::global_atomics);
  EXPECT_EQ(default_shape(100'000).passes, 1U);
  EXPECT_EQ(default_shape(1'000'000).passes, 2U);
}

TEST(tuned_plan, keeps_in_shared_memory_what_fits_once_the_groups_outgrow_it) {
  const auto one_column = [](u32 groups) { return make_plan(h100, {200'000'000, groups, 1, 8, false, true}); };
  const u32 most_shared = one_column(100'000).shared_groups;
  EXPECT_GT(most_shared, 20'000U);
  EXPECT_EQ(one_column(most_shared).route, path::shared_atomics);
  EXPECT_EQ(one_column(most_shared + 1).route, path::global_atomics);
  EXPECT_EQ(one_column(most_shared + 1).shared_groups, most_shared);
}

TEST(tuned_plan, stays_within_shared_memory_and_scratch_on_any_device) {
  for (int seed = 0; seed < 50000; ++seed) {
    kduel::rng random(seed, 0);
    const auto up_to = [&](u32 most_value) { return 1 + random.below(most(most_value >> random.below(20), 1U)); };
    const tuning tuned{1, least_shared_bytes + random.below(220U << 10U), up_to(100U << 20U)};
    const u32 rows = up_to(0x7fffffff);
    const u32 groups = up_to(rows);
    const u32 bytes = random.chance(0.5) ? 4 : 8;
    const shape job{rows,
                    groups,
                    1 + random.below(64U),
                    bytes,
                    groups <= few_keys_limit(tuned, bytes) && random.chance(0.5),
                    random.chance(0.5)};
    const plan chosen = make_plan(tuned, job);

    const u32 slots = job.few_keys ? chosen.warps * warp_size * (groups + 1) : batch_slots(chosen);
    ASSERT_LE(slots * bytes, tuned.shared_bytes) << seed;
    ASSERT_TRUE(!job.few_keys || chosen.warps >= 4) << seed;
    ASSERT_GE(chosen.pass_columns * chosen.passes, job.columns) << seed;
    if (chosen.staged_groups > 0) {
      const std::size_t staged = std::size_t{groups} * divide_up(chosen.pass_columns, chosen.width) * chosen.width;
      ASSERT_LE(staged * bytes, staging_bytes(tuned, groups, job.columns, bytes)) << seed;
    }
  }
}

TEST(tuned_plan, stripes_keep_nearly_every_worker_busy) {
  for (u32 workers = 1; workers <= 200; ++workers) {
    for (u32 batches = 1; batches <= 64; ++batches) {
      const u32 tasks = stripe_count(workers, batches, ~0U) * batches;
      ASSERT_GE(tasks * 16, divide_up(tasks, workers) * workers * 15) << workers << " workers, " << batches;
    }
  }
  EXPECT_EQ(stripe_count(132, 8, 0), 1U);
}

}  // namespace
}  // namespace tuned_groupby::detail
