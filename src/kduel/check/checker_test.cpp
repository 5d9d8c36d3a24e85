// Worked examples of the checker's rules and words.
#include <kduel/check/testing/fixture.hpp>

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <numeric>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace kduel::test {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

constexpr abi::element_type i32{signed_integer, 4};
constexpr abi::element_type f32{floating, 4};
constexpr float unwritten = std::bit_cast<float>(0x01010101U * poison);

class outputs : public checker_fixture {
 protected:
  template <class T>
  void start_one(const std::vector<T>& expected, output_rule rule = {}) {
    rule.name = "x";
    rule.type = detail::element_type_of<T>();
    rule.count = expected.size();
    start({rule}, {of(expected)});
  }

  template <class T>
  std::string mismatch(const std::vector<T>& expected, const std::vector<T>& given, const output_rule& rule = {}) {
    start_one(expected, rule);
    return compare({of(given)}).mismatch;
  }
};

TEST_F(outputs, that_differ_are_named_with_index_values_and_count) {
  EXPECT_EQ(mismatch<int>({1, 2, 3}, {1, 2, 3}), "");
  EXPECT_EQ(mismatch<int>({1, 2, 3}, {1, -5, 4}), "x[1] is -5, expected 2; 2 of 3 elements differ");
  EXPECT_EQ(mismatch<std::uint8_t>({1}, {poison}), "x[0] is 165 (never written), expected 1; 1 of 1 elements differ");
  EXPECT_THAT(mismatch<std::uint64_t>({~0ULL}, {~0ULL - 1}), HasSubstr("is 18446744073709551614,"));
  struct pair {
    float x, y;
  };
  EXPECT_EQ(mismatch<pair>({{0, 0}, {1, 2}}, {{-0.0F, 0}, {1, 2.5}}),
            "x[1] is (1, 2.5), expected (1, 2); 1 of 4 numbers differ");
}

TEST_F(outputs, that_are_not_numbers_are_compared_as_bytes) {
  using triple = std::array<std::uint8_t, 3>;
  std::vector<triple> expected(50, {1, 2, 3});
  expected[9] = {0, 0, 1};
  auto given = expected;
  std::ranges::reverse(given);
  EXPECT_EQ(mismatch(expected, given), "x[9] is 0x010203, expected 0x000001; 2 of 50 elements differ");
  EXPECT_EQ(mismatch(expected, given, {.any_order = true}), "");
  given[5] = {1, 2, 4};
  EXPECT_THAT(mismatch(expected, given, {.any_order = true}), HasSubstr("x[49] (after sorting) is 0x010204"));
}

TEST_F(outputs, beyond_a_tolerance_are_told_the_least_that_would_pass) {
  EXPECT_EQ(mismatch<double>({100}, {101.4}, {.allowed = tolerance{0.01, 0.5}}), "");
  EXPECT_EQ(mismatch<double>({3, 8}, {4, 9.5}, {.allowed = tolerance{.relative = 0.125}}),
            "x[0] is 4, expected 3; 2 of 2 elements differ; the least tolerance that would pass is "
            "{.relative = 0.334} or {.relative = 0.125, .absolute = 0.625}");
  EXPECT_THAT(mismatch<double>({0}, {2}, {.allowed = tolerance{}}), EndsWith("would pass is {.absolute = 2}"));
  EXPECT_THAT(
      mismatch<double>({4, 4, 4, 4}, {4, 5, 7, 90}, {.allowed = tolerance{.outliers = 0.25}}),
      EndsWith("{.relative = 0.75, .outliers = 0.25} or {.absolute = 3, .outliers = 0.25} or {.outliers = 0.75}"));
}

TEST_F(outputs, may_have_outliers_but_no_strays) {
  const output_rule rule{.allowed = tolerance{.absolute = 0.5, .outliers = 0.29}};
  const std::vector<float> expected(100, 1);
  auto given = expected;
  std::fill_n(given.begin(), 29, 9);
  EXPECT_EQ(mismatch(expected, given, rule), "");
  given[50] = 9;
  EXPECT_THAT(mismatch(expected, given, rule), HasSubstr("30 of 100"));
  given[0] = 1;
  for (const float stray : {NAN, INFINITY, unwritten}) {
    given[1] = 1;
    given[50] = stray;
    EXPECT_THAT(mismatch(expected, given, rule), ::testing::StartsWith("x[50] is"));
  }
}

TEST_F(outputs, of_the_old_side_may_have_any_finite_error_but_must_be_written) {
  start_one<float>({1, 1 << 30, 3}, {.like_old_side = true});
  const check_report old = compare({of<float>({1.5, 1 << 30, 3})});
  EXPECT_EQ(old.mismatch, "");
  EXPECT_FALSE(old.tolerance_used);
  EXPECT_THAT(compare({of<float>({1, 1 << 30, NAN})}).mismatch, HasSubstr("x[2] is nan"));
  EXPECT_THAT(compare({of<float>({1.5, 1 << 30, unwritten})}).mismatch, HasSubstr("(never written), expected 3"));
  EXPECT_EQ(passed_by_zeros(), "");

  right.old_errors = old.largest_errors;
  EXPECT_EQ(compare({of<float>({1.25, 1 << 30, 3})}).tolerance_used, 0.25);
  EXPECT_EQ(compare({of<float>({2, (1 << 30) + 128, 3})}).mismatch, "");
  EXPECT_THAT(compare({of<float>({2.5, 1 << 30, 3})}).mismatch, EndsWith("would pass is {.absolute = 1.5}"));
}

TEST_F(outputs, of_the_old_side_may_look_like_poison_by_chance) {
  const output_rule rule{.like_old_side = true};
  EXPECT_EQ(mismatch<std::uint16_t>({0xa5a0, 10}, {0xa5a5, 14}, rule), "");
  EXPECT_EQ(mismatch<std::uint8_t>({9, 10}, {poison, 10}, rule), "");
  EXPECT_THAT(mismatch<std::uint8_t>({9, 10}, {poison, poison}, rule), HasSubstr("never written"));
}

TEST_F(outputs, whose_tolerance_would_pass_zeros_are_named) {
  const output_rule rule{.allowed = tolerance{.absolute = 0.01}};
  start_one<float>({0.001, 0.002}, rule);
  EXPECT_EQ(passed_by_zeros(), "x");
  start_one<float>({0.001, 0.02}, rule);
  EXPECT_EQ(passed_by_zeros(), "");
  start_one<float>({0, -0.0}, rule);
  EXPECT_EQ(passed_by_zeros(), "");
}

TEST_F(outputs, count_only_up_to_their_length) {
  const std::vector<output_rule> rules{{"x", i32, 3, 0, 1}, {"n", {signed_integer, 1}, 1, 1}};
  const auto with = [](int last, std::int8_t length) {
    return std::vector{of<int>({1, 2, last}), of<std::int8_t>({length})};
  };
  start(rules, with(3, 2));
  EXPECT_THAT(right.lengths, ElementsAre(2, 1));
  EXPECT_EQ(compare(with(9, 2)).mismatch, "");
  EXPECT_EQ(compare(with(3, 1)).mismatch, "x has 1 elements, expected 2");
  EXPECT_EQ(compare(with(3, -1)).mismatch, "n[0] is -1, but x has room for 0 to 3 elements");
  EXPECT_THAT([&] { start(rules, with(3, 4)); }, ThrowsMessage<std::length_error>(HasSubstr("n[0] is 4, but")));
}

TEST_F(outputs, in_any_order_keep_their_rows_together_and_their_repeats) {
  start({{.name = "k", .type = i32, .count = 3, .any_order = true}, {"v", i32, 3}},
        {of<int>({1, 2, 3}), of<int>({4, 5, 6})});
  EXPECT_EQ(compare({of<int>({3, 1, 2}), of<int>({6, 4, 5})}).mismatch, "");
  EXPECT_EQ(compare({of<int>({3, 1, 2}), of<int>({6, 5, 4})}).mismatch,
            "v[0] (after sorting) is 5, expected 4; 2 of 3 elements differ");
  EXPECT_NE(mismatch<int>({1, 1, 2}, {1, 2, 2}, {.any_order = true}), "");
  EXPECT_NE(mismatch<int>({1, 1, 2}, {3, 3, 2}, {.any_order = true}), "");
}

TEST_F(outputs, go_to_their_own_check_only_where_they_differ) {
  for (const bool any_order : {false, true}) {
    for (const auto allowed : {std::optional<tolerance>{}, std::optional(tolerance{0.01})}) {
      start({{.name = "top", .type = f32, .count = 2, .any_order = any_order, .allowed = allowed},
             {.name = "index", .type = i32, .count = 2, .has_own_check = true}},
            {of<float>({7, 5}), of<int>({0, 1})});
      EXPECT_THAT(compare({of<float>({7, 5}), of<int>({0, 1})}).for_own_check, IsEmpty());
      const check_report tie = compare({of<float>({7, 5}), of<int>({0, 9})});
      EXPECT_EQ(tie.mismatch, "");
      EXPECT_THAT(tie.for_own_check, ElementsAre(1));
      EXPECT_THAT(compare({of<float>({7, 4}), of<int>({0, 9})}).mismatch, HasSubstr("is 4, expected 5"));
    }
  }
}

TEST_F(outputs, keep_the_digests_that_baselines_store) {
  start(
      {{"a", i32, 3, 0}, {"b", f32, 3, 1, {}, true}, {"c", {bfloat16, 2}, 3, 1}, {"d", {bytes, 3}, 1, 3}},
      {of<int>({1, -2, 3}), of<float>({-0.0F, NAN, 1.5}), of<std::uint16_t>({0x3f80, 0xff80, 1}), of<char>({1, 2, 3})});
  EXPECT_THAT(right.digests,
              ElementsAre(5307974008738707912U, 30197234027834838U, 30197234027834838U, 2917566302953493166U));
}

TEST_F(outputs, may_be_thousands) {
  std::vector<output_rule> rules;
  std::vector<raw_bytes> contents;
  for (std::size_t i = 0; i < 4000; ++i) {
    rules.push_back({"x" + std::to_string(i), i32, i % 7, i});
    contents.push_back(of(std::vector<int>(i % 7, 1)));
  }
  start(rules, contents);
  EXPECT_EQ(compare(contents).mismatch, "");
  contents.back() = of<int>({1, 2});
  EXPECT_EQ(compare(contents).mismatch, "x3999[1] is 2, expected 1; 1 of 2 elements differ");
}

TEST_F(outputs, may_be_large_enough_to_share_out) {
  std::vector<int> expected(700'001);
  std::iota(expected.begin(), expected.end(), 0);
  auto given = expected;
  given[400'000] = given.back() = -1;
  EXPECT_EQ(mismatch(expected, given), "x[400000] is -1, expected 400000; 2 of 700001 elements differ");
  for (std::size_t i = 0; i < given.size(); ++i) { given[i] = static_cast<int>(i * 7919 % given.size()); }
  EXPECT_EQ(mismatch(expected, given, {.any_order = true}), "");
  EXPECT_EQ(mismatch(expected, given, {.any_order = true, .allowed = tolerance{}}), "");
  given[0] = -7;
  EXPECT_EQ(mismatch(expected, given, {.any_order = true}),
            "x[0] (after sorting) is -7, expected 0; 1 of 700001 elements differ");
}

TEST_F(outputs, are_judged_alike_in_any_floating_point_environment) {
  std::fenv_t before;
  std::fegetenv(&before);
  std::fesetround(FE_UPWARD);
#ifdef __SSE__
  _mm_setcsr(_mm_getcsr() | 0x8040U);  // subnormal numbers read and written as zero
#endif
  EXPECT_THAT(mismatch<float>({0x1p-140F}, {0x1p-141F}), HasSubstr("1 of 1"));
  start_one<double>({1}, {.allowed = tolerance{.absolute = 3}});
  const check_report report = compare({of<double>({2})});
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetenv(&before);
  EXPECT_EQ(report.tolerance_used, 1.0 / 3);
}

}  // namespace
}  // namespace kduel::test
