#include "tiling.hpp"

#include <kduel/workload/rng.hpp>

#include <gtest/gtest.h>

namespace tuned_groupby::detail {
namespace {

TEST(tuned_tiling, takes_what_shared_memory_holds_unless_it_has_many_columns) {
  constexpr tuning h100{.multiprocessors = 132, .shared_bytes = 195 * 1024};
  EXPECT_EQ(make_tiling(h100, 1, 0).tiles, 1U);
  EXPECT_EQ(make_tiling(h100, 132 * 8192, 16).tiles, 132U);
  EXPECT_EQ(make_tiling(h100, 132 * 8192 + 1, 1).tiles, 0U);
  EXPECT_EQ(make_tiling(h100, 1'000'000, 17).tiles, 0U);
  EXPECT_GT(make_tiling(h100, 10'000, 64).tiles, 0U);
  EXPECT_EQ(make_tiling(h100, 10, 65).tiles, 0U);
}

TEST(tuned_tiling, covers_the_input_within_the_limits_of_any_device) {
  int small_inputs = 0;
  for (int seed = 0; seed < 50000; ++seed) {
    kduel::rng random(seed, 0);
    const tuning tuned{1 + random.below(200U), least_shared_bytes + random.below(220U << 10U)};
    const u32 rows = 1 + random.below(0x7ffffffeU >> random.below(31));
    const u32 columns = random.below(70U);
    const tiling cut = make_tiling(tuned, rows, columns);
    if (cut.tiles == 0) { continue; }
    ++small_inputs;

    ASSERT_LE(cut.tiles, tuned.multiprocessors) << seed;
    ASSERT_LT((cut.tiles - 1) * cut.tile_rows, rows) << seed;
    ASSERT_GE(cut.tiles * cut.tile_rows, rows) << seed;
    ASSERT_EQ(cut.tile_rows % 32, 0U) << seed;
    ASSERT_GE(cut.passes * cut.pass_columns, most(columns, 1U)) << seed;
    ASSERT_LE(cut.shared_bytes(), tuned.shared_bytes) << seed;
    ASSERT_LE(cut.pass_columns * cut.tile_rows, cut.cells) << seed;
    ASSERT_TRUE(std::has_single_bit(cut.cells)) << seed;
    ASSERT_LE(cut.threads, 1024U) << seed;
    ASSERT_EQ(cut.threads % (cut.pass_columns * warp_size), 0U) << seed;
    ASSERT_GE(cut.threads / cut.pass_columns * cells_per_thread, cut.tile_rows) << seed;
  }
  EXPECT_GT(small_inputs, 10000);
}

}  // namespace
}  // namespace tuned_groupby::detail
