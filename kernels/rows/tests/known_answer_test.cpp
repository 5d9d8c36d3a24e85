#include "runner.hpp"

#include <limits>

namespace kduel::kernels::rows {
namespace {

using enum type_id;
using testing::AssertionResult;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Whether every row is less than every later one and equal to itself, by order and by equality alike.
AssertionResult ascend(runner& tested, const schema& types, const std::vector<value>& rows) {
  for (std::size_t a = 0; a < rows.size(); ++a) {
    for (std::size_t b = 0; b < rows.size(); ++b) {
      const sample pair = sample_of(types, {rows[a], rows[b]});
      if (tested.is_sorted(pair) != (a <= b) || tested.unique_count(pair) != (a == b ? 1 : 2)) {
        return testing::AssertionFailure() << "row " << a << " against row " << b;
      }
    }
  }
  return testing::AssertionSuccess();
}

bool tie(runner& tested, const schema& types, const value& a, const value& b) {
  return tested.unique_count(sample_of(types, {a, b})) == 1 && tested.is_sorted(sample_of(types, {a, b, a})) &&
         tested.contains(sample_of(types, {a}), sample_of(types, {b}));
}

TEST_P(rows_known_answer, equal_structs_are_sorted) {
  EXPECT_TRUE(tested->is_sorted(sample_of(struct_of(leaf(i32)), {of(1), of(1)})));
}

TEST_P(rows_known_answer, unique_keeps_first_last_or_none) {
  const sample input = sample_of(leaf(i32), {1, 1, 2, 1});
  EXPECT_EQ(tested->unique(input, keep_rule::first), integers({0, 2, 3}));
  EXPECT_EQ(tested->unique(input, keep_rule::last), integers({1, 2, 3}));
  EXPECT_EQ(tested->unique(input, keep_rule::none), integers({2, 3}));
  EXPECT_EQ(tested->unique_count(input), 3);
}

TEST_P(rows_known_answer, m2_of_large_close_integers) {
  EXPECT_EQ(tested->group_m2(sample_of(leaf(i64), {4000000000, 4000000002}), {0, 0}), reals{2.0});
}

TEST_P(rows_known_answer, nulls_are_one_distinct_value) {
  const sample input = sample_of(leaf(i32), {null_over(1), null_over(2)});
  EXPECT_EQ(tested->group_nunique(input, {0, 0}, true), integers{1});
  EXPECT_EQ(tested->group_nunique(input, {0, 0}, false), integers{0});
}

TEST_P(rows_known_answer, a_shorter_inner_list_decides_before_later_elements) {
  EXPECT_TRUE(ascend(*tested, list_of(list_of(leaf(i32))), {of(of(null), of(-7)), of(of(null, null), of(40, -5))}));
}

TEST_P(rows_known_answer, floats_order_with_nan_above_infinity) {
  for (const type_id type : {f32, f64}) {
    EXPECT_TRUE(ascend(*tested, leaf(type), {null, -infinity, -1.5, 0.0, infinity, not_a_number}));
    EXPECT_TRUE(tie(*tested, leaf(type), not_a_number, -not_a_number));
    EXPECT_TRUE(tie(*tested, leaf(type), 0.0, -0.0));
  }
}

TEST_P(rows_known_answer, integers_order_over_their_whole_range) {
  for (const type_id type : {i8, i16, i32, i64, u8, u16, u32, u64}) {
    const std::vector<value> rows = visit_number(type, []<class T>(T) {
      using limits = std::numeric_limits<T>;
      return std::vector<value>{null, limits::lowest(), 1, limits::max() - 1, limits::max()};
    });
    EXPECT_TRUE(ascend(*tested, leaf(type), rows));
  }
}

TEST_P(rows_known_answer, strings_order_as_unsigned_bytes) {
  EXPECT_TRUE(ascend(*tested, leaf(string), {null, "", "a", "ab", "b", "\xff"}));
}

TEST_P(rows_known_answer, null_empty_and_prefix_lists_differ_and_sort_first) {
  EXPECT_TRUE(ascend(*tested, list_of(leaf(i16)), {null, of(), of(null), of(1), of(1, null), of(1, 2), of(2)}));
}

TEST_P(rows_known_answer, lists_of_structs_order_element_by_element) {
  const schema types = list_of(struct_of(side_by_side({leaf(u8), leaf(string)})));
  EXPECT_TRUE(
      ascend(*tested, types, {of(null), of(of(null, null)), of(of(1, "a"), of(9, "z")), of(of(1, "b"), of(0, "a"))}));
}

TEST_P(rows_known_answer, later_columns_break_ties) {
  const schema types = side_by_side({list_of(list_of(leaf(i8))), leaf(f32)});
  EXPECT_TRUE(ascend(*tested, types, {of(null, 1), of(null, 2), of(of(of(1)), 0), of(of(of(1)), 1)}));
}

TEST_P(rows_known_answer, data_under_a_null_is_ignored) {
  EXPECT_TRUE(tie(*tested, leaf(i64), null_over(1), null_over(2)));
  EXPECT_TRUE(tie(*tested, leaf(string), null_over("a"), null_over("bc")));
  EXPECT_TRUE(tie(*tested, struct_of(leaf(i32)), null_over(of(1)), null_over(of(null))));
  EXPECT_TRUE(tie(*tested, list_of(list_of(leaf(i32))), of(null_over(of(1, 2)), of(5)), of(null_over(of(3)), of(5))));
}

TEST_P(rows_known_answer, lists_nest_to_the_limit) {
  schema types = leaf(i32);
  std::vector<value> rows = {1, 2};
  for (int depth = 0; depth < max_list_depth; ++depth) {
    types = list_of(types);
    rows = {of(rows[0], rows[0]), of(rows[0], rows[1])};
  }
  EXPECT_TRUE(ascend(*tested, types, rows));
}

TEST_P(rows_known_answer, group_offsets_reads_through_the_order) {
  EXPECT_EQ(tested->group_offsets(sample_of(leaf(i32), {7, 3, 7, 3, 5}), {1, 3, 4, 0, 2}), integers({0, 2, 3}));
}

TEST_P(rows_known_answer, contains_needs_a_whole_row) {
  const schema types = side_by_side({leaf(i32), leaf(string)});
  const sample input = sample_of(types, {of(1, "a"), of(2, "b")});
  EXPECT_TRUE(tested->contains(input, sample_of(types, {of(2, "b")})));
  EXPECT_FALSE(tested->contains(input, sample_of(types, {of(1, "b")})));
}

TEST_P(rows_known_answer, a_value_counts_in_each_group_that_has_it) {
  const sample input = sample_of(leaf(u16), {null, 4, 4, 4, 5, 6});
  EXPECT_EQ(tested->group_nunique(input, {0, 0, 0, 1, 1, 1}, false), integers({1, 3}));
}

TEST_P(rows_known_answer, moments_skip_nulls_and_need_more_numbers_than_ddof) {
  const sample input = sample_of(leaf(f32), {1, null_over(not_a_number), 3, 5, 7, null, 1, not_a_number});
  const integers labels = {0, 0, 0, 0, 1, 2, 3, 3};
  EXPECT_TRUE(agree(tested->group_m2(input, labels), {8.0, 0.0, std::nullopt, not_a_number}));
  EXPECT_TRUE(agree(tested->group_std(input, labels, 1), {2.0, std::nullopt, std::nullopt, not_a_number}));
  EXPECT_TRUE(agree(tested->group_std(input, labels, 3), reals(4)));
}

TEST_P(rows_known_answer, a_table_may_have_no_rows) {
  const sample none = sample_of(leaf(i32), {});
  EXPECT_EQ(tested->unique_count(none), 0);
  EXPECT_EQ(tested->unique(none, keep_rule::last), integers{});
  EXPECT_EQ(tested->group_offsets(none, {}), integers{});
  EXPECT_FALSE(tested->contains(none, sample_of(leaf(i32), {1})));
  EXPECT_TRUE(tested->is_sorted(none));
  EXPECT_EQ(tested->group_nunique(none, {}, true), integers{});
  EXPECT_EQ(tested->group_std(none, {}, 1), reals{});
  EXPECT_EQ(tested->group_m2(none, {}), reals{});
}

}  // namespace
}  // namespace kduel::kernels::rows
