#include <kduel/check/compare.hpp>

#include <kduel/workload/rng.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace kduel {
namespace {

template <class T>
column column_of(const std::vector<T>& values, std::optional<tolerance> allowed = {}) {
  const auto bytes = std::as_bytes(std::span(values));
  return {"x", detail::element_type_of<T>(), allowed, {bytes.begin(), bytes.end()}};
}

template <class T>
std::string mismatch(const std::vector<T>& expected, const std::vector<T>& actual,
                     std::optional<tolerance> allowed = {}) {
  return describe_mismatch({{column_of(expected, allowed)}}, {{column_of(actual)}}, 0xa5);
}

TEST(describe_mismatch, names_the_index_both_values_and_the_count) {
  EXPECT_EQ(mismatch<int>({1, 2, 3}, {1, 2, 3}), "");
  EXPECT_EQ(mismatch<int>({1, 2, 3}, {1, -5, 4}), "x[1] is -5, expected 2; 2 of 3 elements differ");
  EXPECT_EQ(mismatch<int>({1, 2}, {1}), "x has 1 elements, expected 2");
  EXPECT_NE(mismatch<std::uint64_t>({~0ULL}, {~0ULL - 1}), "");
}

TEST(describe_mismatch, compares_floats_by_value_and_never_takes_nan_for_a_number) {
  EXPECT_EQ(mismatch<float>({NAN, 0.0F}, {-NAN, -0.0F}), "");
  EXPECT_NE(mismatch<double>({1}, {std::nextafter(1.0, 2.0)}), "");
  const tolerance loose{1e300, 1e300};
  EXPECT_NE(mismatch<double>({1}, {NAN}, loose), "");
  EXPECT_NE(mismatch<double>({NAN}, {1}, loose), "");
  EXPECT_NE(mismatch<double>({INFINITY}, {1}, loose), "");
  EXPECT_EQ(mismatch<double>({100}, {101.4}, tolerance{0.01, 0.5}), "");
  EXPECT_NE(mismatch<double>({100}, {101.6}, tolerance{0.01, 0.5}), "");
}

TEST(number_at, reads_sixteen_bit_floats) {
  const auto read = [](std::uint16_t bits, abi::element_kind kind) {
    return number_at(reinterpret_cast<const std::byte*>(&bits), {kind, 2});
  };
  EXPECT_EQ(read(0xc100, abi::element_kind::floating), -2.5);
  EXPECT_EQ(read(0x0001, abi::element_kind::floating), 0x1p-24);
  EXPECT_TRUE(std::isnan(read(0x7e00, abi::element_kind::floating)));
  EXPECT_EQ(read(0x3fc0, abi::element_kind::bfloat16), 1.5);
}

TEST(canonicalize, forgets_the_order_of_rows_but_not_which_values_share_one) {
  for (int trial = 0; trial < 50; ++trial) {
    rng random(4, trial);
    std::vector<std::int64_t> keys;
    std::vector<float> values;
    for (int row = 0; row < 40; ++row) {
      keys.push_back((1LL << 62) + random.below(9));  // too close for a double to tell apart
      values.push_back(random.chance(0.1) ? NAN : static_cast<float>(row));
    }
    const auto canonical = [&] {
      table rows{{column_of(keys), column_of(values)}, true};
      canonicalize(rows);
      return rows;
    };
    const table expected = canonical();
    std::ranges::rotate(keys, keys.begin() + trial % 40);
    std::ranges::rotate(values, values.begin() + trial % 40);
    EXPECT_EQ(describe_mismatch(expected, canonical(), 0), "");
    std::ranges::reverse(values);
    EXPECT_NE(describe_mismatch(expected, canonical(), 0), "");
  }
}

}  // namespace
}  // namespace kduel
