#include "bounds.hpp"
#include "testing/examples.hpp"

#include <gmock/gmock.h>

namespace kduel::kernels::histogram {
namespace {

using ::testing::FieldsAre;
using ::testing::HasSubstr;

bounds resolved(const char* type, int bins, std::optional<double> lower = {}, std::optional<double> upper = {}) {
  return resolve_bounds(type_named(type), bins, lower, upper);
}

std::string refusal(const char* type, int bins, std::optional<double> lower = {}, std::optional<double> upper = {}) {
  try {
    resolved(type, bins, lower, upper);
  } catch (const refused& cause) { return cause.what(); }
  return "accepted";
}

TEST(histogram_bounds, default_to_five_values_a_bin_within_the_type) {
  EXPECT_THAT(resolved("i32", 100), FieldsAre(0, 500));
  EXPECT_THAT(resolved("f64", 2, -0.5), FieldsAre(-0.5, 9.5));
  EXPECT_THAT(resolved("u8", 256), FieldsAre(0, 256));
  EXPECT_THAT(resolved("i8", 256), FieldsAre(0, 128));
  EXPECT_THAT(resolved("i32", 100, 2147483600), FieldsAre(2147483600, 2147483647));
}

TEST(histogram_bounds, are_rounded_to_the_sample_type) {
  EXPECT_THAT(resolved("f32", 1, 0.1, 0.7), FieldsAre(0.1F, 0.7F));
}

TEST(histogram_bounds, are_refused_with_the_cause) {
  EXPECT_THAT(refusal("i32", 0), HasSubstr("at least 1"));
  EXPECT_THAT(refusal("i32", 4, 9, 3), HasSubstr("out of order: lower (9) is above upper (3)"));
  EXPECT_THAT(refusal("i32", 4, 3, 3), HasSubstr("range is empty"));
  EXPECT_THAT(refusal("f32", 4, 1, 1 + 1e-12), HasSubstr("range is empty"));
  EXPECT_THAT(refusal("u8", 4, -1, 3), HasSubstr("lower is -1, but levels of u8 samples lie from 0 to 256"));
  EXPECT_THAT(refusal("i64", 4, 0, 0x1p63), HasSubstr("upper is 9223372036854775808"));
  EXPECT_THAT(refusal("i16", 4, 0, 2.5), HasSubstr("whole numbers"));
  EXPECT_THAT(refusal("f32", 4, -3e38, 3e38), HasSubstr("too wide"));
  EXPECT_THAT(refusal("f32", 4, 0, 1e-40), HasSubstr("too narrow"));
}

}  // namespace
}  // namespace kduel::kernels::histogram
