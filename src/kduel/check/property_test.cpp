// Seeded random outputs of every type, judged by the checker and by plain code.
#include <kduel/check/element.hpp>
#include <kduel/check/testing/fixture.hpp>
#include <kduel/check/testing/plain.hpp>
#include <kduel/workload/rng.hpp>

#include <fmt/format.h>

#include <numeric>

namespace kduel::test {
namespace {

using ::testing::HasSubstr;

const std::vector<abi::element_type> number_types{{signed_integer, 1},
                                                  {signed_integer, 2},
                                                  {signed_integer, 4},
                                                  {signed_integer, 8},
                                                  {unsigned_integer, 1},
                                                  {unsigned_integer, 2},
                                                  {unsigned_integer, 4},
                                                  {unsigned_integer, 8},
                                                  {floating, 2},
                                                  {floating, 4},
                                                  {floating, 8},
                                                  {bfloat16, 2},
                                                  {e4m3, 1},
                                                  {e5m2, 1},
                                                  {e8m0, 1},
                                                  {floating, 12, 3},
                                                  {signed_integer, 16, 4},
                                                  {bfloat16, 4, 2},
                                                  {e4m3, 4, 4},
                                                  {floating, 16, 2, true}};

void set_bits(raw_bytes& data, abi::element_type type, std::size_t lane, std::uint64_t bits) {
  std::memcpy(&data[lane * type.lane_size()], &bits, type.lane_size());
}

std::uint64_t sign_of(abi::element_type type) { return 1ULL << (8 * type.lane_size() - 1); }

/// Zeros, the extremes, NaN, infinities and subnormal numbers, of either sign.
std::uint64_t special_bits(abi::element_type type, rng& random) {
  const std::uint64_t top = sign_of(type) - 1;
  const int precision = is_integer(type) ? 1 : fraction_bits(type);
  const std::uint64_t choices[] = {0, top, top >> precision << precision, 3};
  return choices[random.below(4)] | (random.chance(0.5) ? sign_of(type) : 0);
}

raw_bytes random_numbers(abi::element_type type, std::size_t count, rng& random) {
  raw_bytes data(count * type.size);
  for (std::size_t lane = 0; lane < count * type.lanes; ++lane) {
    // Doubles stay clear of overflow, which the plain code's long doubles do not have.
    const std::uint64_t ordinary = random.bits() & ~(type.lane_size() == 8 && !is_integer(type) ? 1ULL << 61U : 0);
    set_bits(data, type, lane, random.chance(0.1) ? special_bits(type, random) : ordinary);
  }
  return data;
}

/// The same values in other bits: floating zeros and NaNs change their sign.
raw_bytes respelled(raw_bytes data, abi::element_type type) {
  if (is_integer(type) || type.kind == e8m0) { return data; }
  for (std::size_t lane = 0; lane < data.size() / type.lane_size(); ++lane) {
    const std::uint64_t bits = bits_at(data, type, lane);
    const long double value = value_of(bits, type);
    if (value == 0 || std::isnan(value)) { set_bits(data, type, lane, bits ^ sign_of(type)); }
  }
  return data;
}

raw_bytes disturbed(const raw_bytes& right, abi::element_type type, rng& random) {
  raw_bytes data = respelled(right, type);
  const std::size_t lanes = data.size() / type.lane_size();
  const double share = random.chance(0.3) ? 0 : std::pow(random.uniform(), 3);
  const int most_steps = 1 + random.below(3);
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const std::uint64_t bits = bits_at(data, type, lane);
    const std::uint64_t moved = (bits + random.below(2 * most_steps + 1) - most_steps) & (2 * sign_of(type) - 1);
    const bool finite = std::isfinite(value_of(bits, type)) && std::isfinite(value_of(moved, type));
    if (finite && ((bits ^ moved) & sign_of(type)) == 0 && random.chance(share)) { set_bits(data, type, lane, moved); }
  }
  if (lanes > 0 && random.chance(0.25)) { set_bits(data, type, random.below(lanes), special_bits(type, random)); }
  return data;
}

output_rule random_rule(abi::element_type type, std::size_t count, rng& random) {
  output_rule rule{.name = "x", .type = type, .count = count};
  const int kind = random.below(4);
  rule.like_old_side = kind == 0;
  if (kind >= 2) {
    const int precision = is_integer(type) ? 10 : fraction_bits(type);
    rule.allowed = {.relative = random.chance(0.3) ? 0 : std::ldexp(1.0, random.below(4) - precision),
                    .absolute = random.chance(0.3) ? 0 : std::ldexp(1.0, random.below(8) - 4),
                    .outliers = kind == 2 ? 0 : std::ldexp(1.0, -1 - random.below(6))};
  }
  return rule;
}

void expect_close(double found, long double expected) {
  const auto wanted = static_cast<double>(std::min<long double>(expected, std::numeric_limits<double>::max()));
  EXPECT_NEAR(found, wanted, wanted * 1e-12 + 1e-300);
}

raw_bytes reordered(const raw_bytes& data, std::size_t size, const std::vector<std::size_t>& order) {
  raw_bytes moved(order.size() * size);
  for (std::size_t row = 0; row < order.size(); ++row) {
    std::memcpy(&moved[row * size], &data[order[row] * size], size);
  }
  return moved;
}

std::vector<std::size_t> shuffled(std::size_t count, rng& random) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t i = count; i > 1; --i) { std::swap(order[i - 1], order[random.below(i)]); }
  return order;
}

class any_type : public checker_fixture, public ::testing::WithParamInterface<abi::element_type> {
 protected:
  static std::size_t random_count(rng& random) { return random.below(random.chance(0.05) ? 9000 : 70); }

  /// Says whether it passed.
  bool expect_plain_verdict(const check_report& report, const plain_verdict& plain, const output_rule& rule) {
    EXPECT_EQ(report.mismatch.empty(), plain.passes) << report.mismatch;
    if (!plain.passes) { EXPECT_THAT(report.mismatch, HasSubstr(fmt::format("; {} of ", plain.differing))); }
    expect_close(report.largest_errors.at(rule.leader), plain.largest_error);
    EXPECT_EQ(report.tolerance_used.has_value(), !rule.is_exact());
    if (report.tolerance_used) { expect_close(*report.tolerance_used, plain.largest_share); }
    return plain.passes;
  }

  abi::element_type type = GetParam();
};

TEST_P(any_type, is_judged_as_plain_code_judges_it) {
  int passes = 0;
  for (int trial = 0; trial < 200; ++trial) {
    SCOPED_TRACE(trial);
    rng random(1, trial);
    const output_rule rule = random_rule(type, random_count(random), random);
    const raw_bytes expected = random_numbers(type, rule.count, random);
    const raw_bytes given = disturbed(expected, type, random);
    const double old_error = random.chance(0.5) ? 0 : random.uniform();
    start({rule}, {expected});
    right.old_errors = {old_error};
    passes += expect_plain_verdict(compare({given}), judge_plainly(rule, old_error, expected, given), rule) ? 1 : 0;

    const plain_verdict zeros = judge_plainly(rule, old_error, expected, raw_bytes(expected.size()));
    EXPECT_EQ(passed_by_zeros(), zeros.passes && zeros.largest_error > 0 ? "x" : "");
  }
  EXPECT_GT(passes, 40);
  EXPECT_LT(passes, 170);
}

TEST_P(any_type, has_one_digest_for_equal_values) {
  for (int trial = 0; trial < 60; ++trial) {
    rng random(2, trial);
    const output_rule rule{.name = "x", .type = type, .count = random_count(random)};
    const raw_bytes first = random_numbers(type, rule.count, random);
    const raw_bytes second = disturbed(first, type, random);
    start({rule}, {first});
    const auto digests = right.digests;
    start({rule}, {second});
    EXPECT_EQ(right.digests == digests, judge_plainly(rule, 0, first, second).passes) << trial;
  }
}

TEST_P(any_type, meets_its_own_row_in_a_table_of_any_order_and_length) {
  for (int trial = 0; trial < 80; ++trial) {
    SCOPED_TRACE(trial);
    rng random(3, trial);
    const std::size_t length = random_count(random);
    output_rule values = random_rule(type, length + 5, random);
    values.any_order = true;
    values.length = 2;
    // Keys that a double could not tell apart, declared after the column that they must sort.
    std::vector<std::int64_t> keys(length);
    std::iota(keys.begin(), keys.end(), 1LL << 62U);
    const raw_bytes count = of<std::uint32_t>({static_cast<std::uint32_t>(length)});
    const auto in_some_order = [&](const raw_bytes& numbers) {
      const auto order = shuffled(length, random);
      return std::vector{reordered(numbers, type.size, order), reordered(of(keys), 8, order), count};
    };
    const raw_bytes expected = random_numbers(type, length, random);
    const raw_bytes given = disturbed(expected, type, random);
    start({values, {"keys", {signed_integer, 8}, values.count}, {"count", {unsigned_integer, 4}, 1, 2}},
          in_some_order(expected));
    right.old_errors = {0, 0, 0};

    const check_report report = compare(in_some_order(given));
    const plain_verdict plain = judge_plainly(values, 0, expected, given);
    if (values.is_exact()) {
      EXPECT_EQ(report.mismatch.find("(after sorting)") == std::string::npos, plain.passes) << report.mismatch;
      EXPECT_EQ(report.mismatch.empty(), plain.passes);
    } else {
      expect_plain_verdict(report, plain, values);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(numbers, any_type, ::testing::ValuesIn(number_types),
                         [](const auto& tried) { return describe_type(tried.param); });

}  // namespace
}  // namespace kduel::test
