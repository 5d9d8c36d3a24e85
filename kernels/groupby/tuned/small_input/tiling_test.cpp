#include "tiling.hpp"

#include <kduel/workload/rng.hpp>

#include <gtest/gtest.h>

namespace tuned_groupby::detail {
namespace {

constexpr tuning h100{.multiprocessors = 132, .shared_bytes = 195 * 1024};

TEST(tuned_tiling, takes_a_second_round_for_what_shared_memory_does_not_hold) {
  constexpr u32 full = 132 * 8192;
  EXPECT_EQ(make_tiling(h100, 1, 0).blocks, 1U);
  EXPECT_EQ(make_tiling(h100, full, 16).second_row, full);
  EXPECT_EQ(make_tiling(h100, full + 1, 1).second_row, full);
  EXPECT_EQ(make_tiling(h100, full + 1, 1).second.passes, 1U);
  EXPECT_EQ(make_tiling(h100, 2 * full, 8).blocks, 0U);
  EXPECT_EQ(make_tiling(h100, 1'000'000, 64).blocks, 0U);
  EXPECT_GT(make_tiling(h100, 10'000, 1000).blocks, 0U);
  EXPECT_EQ(make_tiling(h100, 10, 1001).blocks, 0U);
}

TEST(tuned_tiling, may_give_up_only_where_empty_launches_cost_little) {
  EXPECT_FALSE(make_tiling(h100, 1'000'000, 16).may_give_up);
  EXPECT_FALSE(make_tiling(h100, 1'200'000, 1).may_give_up);
  EXPECT_FALSE(make_tiling(h100, 10'000, 64).may_give_up);
  EXPECT_TRUE(make_tiling(h100, 1'200'000, 8).may_give_up);
  EXPECT_TRUE(make_tiling(h100, 200'000, 64).may_give_up);
}

void expect_to_fit(const tiling& cut, const round_shape& round, u32 rows, u32 columns) {
  const u32 tiles = cut.blocks - (cut.may_give_up ? 1 : 0);
  EXPECT_GE(tiles * round.tile_rows, rows);
  EXPECT_EQ(round.tile_rows % 32, 0U);
  EXPECT_GE(round.passes * round.pass_columns, most(columns, 1U));
  EXPECT_LE(round.pass_columns * round.tile_rows, cut.cells);
  EXPECT_EQ(cut.threads % (round.pass_columns * warp_size), 0U);
  EXPECT_GE(cut.threads / round.pass_columns * cells_per_thread, round.tile_rows);
}

TEST(tuned_tiling, covers_the_input_within_the_limits_of_any_device) {
  int small_inputs = 0;
  int second_rounds = 0;
  for (int seed = 0; seed < 50000; ++seed) {
    kduel::rng random(seed, 0);
    const tuning tuned{1 + random.below(200U), least_shared_bytes + random.below(220U << 10U)};
    const u32 rows = 1 + random.below(0x7ffffffeU >> random.below(31));
    const u32 columns = random.below(70U);
    const tiling cut = make_tiling(tuned, rows, columns);
    if (cut.blocks == 0) { continue; }
    ++small_inputs;

    expect_to_fit(cut, cut.first, cut.second_row, columns);
    if (rows > cut.second_row) {
      ++second_rounds;
      expect_to_fit(cut, cut.second, rows - cut.second_row, columns);
      EXPECT_EQ(cut.second_row, (cut.blocks - (cut.may_give_up ? 1 : 0)) * cut.first.tile_rows);
      EXPECT_LE(columns, launch_columns);
    }
    EXPECT_LE(cut.blocks, tuned.multiprocessors);
    EXPECT_LT((cut.blocks - (cut.may_give_up ? 2 : 1)) * cut.first.tile_rows, rows);
    EXPECT_LE(cut.shared_bytes(), tuned.shared_bytes);
    EXPECT_TRUE(std::has_single_bit(cut.cells));
    EXPECT_LE(cut.threads, 1024U);
    ASSERT_FALSE(HasFailure()) << seed;
  }
  EXPECT_GT(second_rounds, 500);
  EXPECT_GT(small_inputs, 10000);
}

}  // namespace
}  // namespace tuned_groupby::detail
