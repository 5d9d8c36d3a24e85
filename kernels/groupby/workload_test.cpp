// What the workload declares, seen as kduel sees it. None of this needs a GPU.
#include <kduel/workload.hpp>

#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

namespace kduel::kernels::groupby {
namespace {

class description final : public abi::declarations {
 public:
  std::map<std::string, std::size_t> buffer_bytes;
  std::vector<std::string> variants;

  explicit description(const std::map<std::string, abi::value>& axes) {
    const abi::workload& entry = *detail::registered;
    std::vector<abi::value> values;
    for (const abi::axis& each : std::span(entry.axes, entry.axis_count)) {
      values.push_back(axes.contains(each.name) ? axes.at(each.name) : each.defaults[0]);
    }
    entry.describe(entry, *this, values.data());
  }

 private:
  int add_buffer(abi::text name, abi::buffer_role /*role*/, abi::element_type type, std::size_t count) override {
    buffer_bytes[name.data] = type.size * count;
    return static_cast<int>(buffer_bytes.size()) - 1;
  }
  int add_variant(abi::text name) override {
    variants.emplace_back(name.data);
    return static_cast<int>(variants.size()) - 1;
  }
  void set_length(int /*buffer*/, int /*length*/) override {}
  void set_any_order(int /*buffer*/) override {}
  void set_rows_of(int /*buffer*/, int /*leader*/) override {}
  void set_tolerance(int /*buffer*/, double /*relative*/, double /*absolute*/, double /*outliers*/) override {
    FAIL() << "not exact";
  }
  void set_like_old_side(int /*buffer*/) override { FAIL() << "not exact"; }
  void set_own_check(int /*buffer*/, abi::step /*check*/) override { FAIL() << "not exact"; }
  void set_flops(double /*count*/) override {}
  void add_generator(int /*buffer*/, abi::step step) override { step.destroy(step.object); }
  void set_reference(abi::step step) override { step.destroy(step.object); }
  void set_step(int /*variant*/, abi::variant_stage /*stage*/, abi::step step) override { step.destroy(step.object); }
};

std::string refusal(const char* key_type, std::int64_t cardinality) {
  try {
    const description accepted({{"key_type", key_type}, {"cardinality", cardinality}});
    return "";
  } catch (const refused& cause) { return cause.what(); }
}

TEST(groupby_workload, default_shape_is_two_byte_keys_and_eight_doubles) {
  const description made({{"rows", 1000}});
  EXPECT_EQ(made.variants, (std::vector<std::string>{"fixed32", "per_lane", "cudf_fixed32", "cudf_per_lane",
                                                     "cudf_plain_flag", "tuned"}));
  EXPECT_EQ(made.buffer_bytes.size(), 2 * (2 + 8) + 2);
  EXPECT_EQ(made.buffer_bytes.at("keys_1"), 1000);
  EXPECT_EQ(made.buffer_bytes.at("values_7"), 8000);
}

TEST(groupby_workload, integer_sums_are_64_bit_and_extremes_keep_their_type) {
  EXPECT_EQ(description({{"rows", 10}, {"value_type", "i32"}}).buffer_bytes.at("result_0"), 80);
  EXPECT_EQ(description({{"rows", 10}, {"value_type", "i32"}, {"aggregation", "max"}}).buffer_bytes.at("result_0"), 40);
}

TEST(groupby_workload, no_buffer_gives_away_the_cardinality) {
  for (const char* key_type : {"u8x2", "i32", "i64"}) {
    EXPECT_EQ(description({{"key_type", key_type}, {"cardinality", 1}, {"null_fraction", 0.1}}).buffer_bytes,
              description({{"key_type", key_type}, {"cardinality", 60000}, {"null_fraction", 0.1}}).buffer_bytes);
  }
}

TEST(groupby_workload, refuses_a_cardinality_that_the_key_type_cannot_hold) {
  EXPECT_EQ(refusal("u8x2", 65536), "");
  EXPECT_EQ(refusal("u8x2", 65537), "cardinality 65537 is more than the 65536 keys that key_type u8x2 can hold");
  EXPECT_EQ(refusal("i32", 1LL << 32), "");
  EXPECT_NE(refusal("i32", (1LL << 32) + 1), "");
  EXPECT_EQ(refusal("i64", 1LL << 62), "");
}

}  // namespace
}  // namespace kduel::kernels::groupby
