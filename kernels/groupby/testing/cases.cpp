#include "cases.hpp"

#include "../inputs.hpp"

#include <algorithm>
#include <limits>

namespace kduel::kernels::groupby::testing {
namespace {

constexpr long double nan = std::numeric_limits<long double>::quiet_NaN();
constexpr long double infinity = std::numeric_limits<long double>::infinity();
constexpr std::int64_t least_i32 = std::numeric_limits<std::int32_t>::min();
constexpr std::int64_t least_i64 = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t greatest_i64 = std::numeric_limits<std::int64_t>::max();
constexpr std::nullopt_t null = std::nullopt;

/// The keys take turns `rounds` times, and key k has the value k + c in column c.
hard_case cycling(std::string name, query_types types, int groups, u32 rounds, int columns) {
  hard_case made{std::move(name), {types, {}, std::vector<std::vector<cell>>(columns)}, {}};
  for (u32 row = 0; row < groups * rounds; ++row) {
    made.given.keys.emplace_back(row % groups);
    for (int c = 0; c < columns; ++c) { made.given.columns[c].emplace_back(row % groups + c); }
  }
  for (int k = 0; k < groups; ++k) {
    made.expected[k].size = rounds;
    for (int c = 0; c < columns; ++c) { made.expected[k].results.emplace_back((k + c) * rounds); }
  }
  return made;
}

hard_case with_new_last_key(hard_case made) {
  const std::vector<cell> values(made.given.columns.size(), -5);
  made.given.keys.emplace_back(60000);
  for (auto& cells : made.given.columns) { cells.push_back(values[0]); }
  made.expected[60000] = {1, values};
  return made;
}

/// `values` fill some thousands of rows, so that whole chunks and a tail both occur. For a sum, nulls are the filling.
hard_case one_group(std::string name, value_type type, aggregation operation, const std::vector<cell>& values,
                    cell result) {
  constexpr u32 rows = 2500;
  std::vector<cell> cells(rows);
  for (u32 row = 0; row < rows; ++row) {
    if (row < values.size() || operation != aggregation::sum) { cells[row] = values[row % values.size()]; }
  }
  return {std::move(name),
          {{key_type::u8x2, type, operation}, std::vector<key>(rows, 9), {cells}},
          {{9, {rows, {result}}}}};
}

/// Each key twice, with the values 1 and 2.
hard_case odd_keys(std::string name, key_type type, const std::vector<std::int64_t>& keys) {
  hard_case made{std::move(name), {{.key = type}, {}, {{}}}, {}};
  for (const std::int64_t each : keys) {
    made.given.keys.insert(made.given.keys.end(), 2, each);
    made.given.columns[0].insert(made.given.columns[0].end(), {1, 2});
    made.expected[each] = {2, {3}};
  }
  return made;
}

hard_case zeros_nan_and_two_negatives(std::string name, value_type type) {
  std::vector<cell> values(2500, 0);
  values[0] = values[700] = values[2499] = nan;
  values[1000] = -1;
  values[1001] = -0.5;
  return one_group(std::move(name), type, aggregation::min, values, -1);
}

std::vector<hard_case> make_hard_cases() {
  using enum aggregation;
  using enum value_type;
  return {
      cycling("128_groups", {}, 128, 1600, 1),
      cycling("129_groups", {}, 129, 1600, 1),
      cycling("300_columns", {}, 127, 9, 300),
      cycling("more_columns_than_the_lane_rule_has_bytes_for", {}, 3, 50, 400),
      cycling("mixed_widths_in_33_slots", {}, 33, 40, 3),
      cycling("narrow_columns_in_an_odd_number_of_slots", {.value = f32}, 127, 11, 3),
      cycling("every_row_distinct", {key_type::i64, i64}, 40000, 1, 3),
      cycling("every_pair_of_bytes", {}, 65536, 2, 1),
      cycling("no_rows", {}, 0, 0, 1),
      with_new_last_key(cycling("second_key_in_the_last_row", {}, 1, 20000, 2)),
      with_new_last_key(cycling("129th_key_in_the_last_row", {key_type::i32}, 128, 1600, 1)),
      with_new_last_key(cycling("255th_key_in_the_last_row", {key_type::i64, f32}, 254, 100, 2)),
      odd_keys("empty_markers_as_u8x2_keys", key_type::u8x2, {0, 0xffff, 0x00ff, 0xff00}),
      odd_keys("empty_markers_as_i32_keys", key_type::i32, {0, -1, least_i32, -least_i32 - 1}),
      odd_keys("empty_markers_as_i64_keys", key_type::i64, {0, -1, least_i64, greatest_i64, 0xffffffff, 1LL << 32}),
      {"two_least_int32", {{.value = i32}, {1, 1}, {{least_i32, least_i32}}}, {{1, {2, {-4294967296}}}}},
      zeros_nan_and_two_negatives("f64_min_among_zeros_and_nan", f64),
      zeros_nan_and_two_negatives("f32_min_among_zeros_and_nan", f32),
      one_group("nan_makes_a_sum_nan", f64, sum, {1, nan, 2}, nan),
      one_group("max_skips_nan", f32, max, {nan, -3, -nan, -7}, -3),
      one_group("min_of_only_nan", f64, min, {nan}, nan),
      one_group("max_of_nan_and_null_is_not_null", f32, max, {null, nan}, nan),
      one_group("infinity_beats_nan", f64, min, {nan, infinity}, infinity),
      one_group("a_sum_of_zero_is_not_null", i64, sum, {4, -4}, 0),
      one_group("a_sum_of_negative_zero_is_not_null", f64, sum, {-0.0}, 0),
      one_group("the_greatest_min_is_not_null", i64, min, {null, greatest_i64}, greatest_i64),
      one_group("the_least_max_is_not_null", i32, max, {least_i32, null}, least_i32),
      one_group("int64_sums_do_not_go_through_double", i64, sum, {greatest_i64 - 2, 1}, greatest_i64 - 1),
      one_group("only_nulls", i32, min, {null}, null),
      {"null_keys_are_dropped", {{}, {77, null, 2}, {{1, 10, null}}}, {{77, {1, {1}}}, {2, {1, {null}}}}},
      {"only_null_keys", {{}, std::vector<key>(2500), {std::vector<cell>(2500, 1)}}, {}},
  };
}

}  // namespace

const std::vector<hard_case>& hard_cases() {
  static const std::vector<hard_case> all = make_hard_cases();
  return all;
}

table random_table(const table_recipe& recipe, std::uint64_t seed) {
  const key_recipe keys{recipe.types.key, recipe.rows, recipe.cardinality, recipe.shape};
  const value_recipe values = values_for(recipe.types, recipe.rows);
  const bool floats = recipe.types.value == value_type::f64 || recipe.types.value == value_type::f32;
  table made{recipe.types, {}, std::vector<std::vector<cell>>(recipe.columns)};
  for (u32 row = 0; row < recipe.rows; ++row) {
    rng random(seed, row);
    const auto drawn = static_cast<std::int64_t>(keys(random));
    made.keys.push_back(random.chance(recipe.null_fraction / 2) ? key{} : drawn);
    for (u32 c = 0; c < recipe.columns; ++c) {
      const cell value = floats && c == 1 && random.chance(recipe.null_fraction / 10) ? nan : values(random);
      made.columns[c].push_back(c % 3 != 2 && random.chance(recipe.null_fraction) ? cell{} : value);
    }
  }
  return made;
}

table_recipe random_recipe(std::uint64_t seed, u32 most_rows) {
  rng random(seed, 0);
  const auto log_uniform = [&](u32 most) { return static_cast<u32>(std::pow(most + 1.0, random.uniform())); };
  const u32 rows = random.chance(0.25) ? log_uniform(most_rows) : most_rows - random.below(most_rows / 2);
  return {{static_cast<key_type>(seed % 3), static_cast<value_type>(seed % 4), static_cast<aggregation>(seed / 12 % 3)},
          rows,
          log_uniform(std::min(2 * most_rows, 65536U)),
          log_uniform(12),
          static_cast<distribution>(random.chance(0.3) ? 0 : random.below(distribution_names.size())),
          random.chance(0.5) ? 0 : random.uniform()};
}

}  // namespace kduel::kernels::groupby::testing
