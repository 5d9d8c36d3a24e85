#include "inputs.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <vector>

namespace kduel::kernels::groupby {
namespace {

std::vector<std::int64_t> keys_of(const key_recipe& recipe, std::uint64_t seed) {
  std::vector<std::int64_t> keys;
  for (u32 row = 0; row < recipe.rows; ++row) {
    rng random(seed, row);
    keys.push_back(static_cast<std::int64_t>(recipe(random)));
  }
  return keys;
}

TEST(groupby_inputs, keys_are_as_many_as_asked_sorted_and_spread_over_their_type) {
  struct type_range {
    key_type type;
    long double least;
    long double size;
  };
  for (const auto& [type, least, size] : {type_range{key_type::u8x2, 0, 0x1p16L},
                                          {key_type::i32, -0x1p31L, 0x1p32L},
                                          {key_type::i64, -0x1p63L, 0x1p64L}}) {
    for (const u32 cardinality : {1, 3, 129, 40000, 65536}) {
      const std::vector<std::int64_t> keys = keys_of({type, 65536, cardinality, distribution::sorted}, cardinality);
      EXPECT_TRUE(std::ranges::is_sorted(keys));
      EXPECT_EQ(std::set(keys.begin(), keys.end()).size(), cardinality);
      EXPECT_GE(keys.front(), least);
      EXPECT_LT(keys.front(), least + size / cardinality);
      EXPECT_GE(keys.back(), least + size - 2 * size / cardinality - cardinality);
      EXPECT_LT(keys.back(), least + size);
    }
  }
}

TEST(groupby_inputs, cyclic_keys_take_turns) {
  for (const u32 cardinality : {1, 4, 127}) {
    const std::vector<std::int64_t> keys = keys_of({key_type::u8x2, 1000, cardinality, distribution::cyclic}, 1);
    EXPECT_EQ(std::set(keys.begin(), keys.end()).size(), cardinality);
    EXPECT_TRUE(std::equal(keys.begin() + cardinality, keys.end(), keys.begin())) << cardinality;
  }
}

TEST(groupby_inputs, another_seed_gives_other_keys) {
  const key_recipe recipe{key_type::i32, 1, 1, distribution::uniform};
  EXPECT_NE(keys_of(recipe, 1), keys_of(recipe, 2));
}

TEST(groupby_inputs, no_sum_can_leave_the_whole_numbers_of_its_type) {
  for (const auto& [type, exact] : {std::pair{value_type::f32, 0x1p24L}, {value_type::f64, 0x1p53L}}) {
    for (const u32 rows : {1U, 1000U, 1U << 24U, (1U << 24U) + 1, 200'000'000U, 0x7fffffffU}) {
      const value_recipe recipe = values_for({.value = type}, rows);
      const u32 nonzero_rows = (rows + recipe.spacing - 1) / recipe.spacing;
      EXPECT_GE(recipe.magnitude, 1);
      EXPECT_LE(static_cast<long double>(recipe.magnitude) * nonzero_rows, exact) << rows;
    }
  }
}

TEST(groupby_inputs, null_fraction_is_the_share_of_clear_bits) {
  rng random(1, 0);
  EXPECT_EQ(draw_validity(random, 0), ~0U);
  EXPECT_EQ(draw_validity(random, 1), 0U);
  int nulls = 0;
  for (int word = 0; word < 1000; ++word) { nulls += __builtin_popcount(~draw_validity(random, 0.25)); }
  EXPECT_NEAR(nulls, 8000, 300);
}

}  // namespace
}  // namespace kduel::kernels::groupby
