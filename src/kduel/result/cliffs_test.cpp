#include <kduel/result/cliffs.hpp>
#include <kduel/result/sample_cases.hpp>

namespace kduel::sample {
namespace {

TEST(find_cliffs, ignores_a_median_that_a_busy_spell_lifted) {
  case_result disturbed = timed(2, 2);
  disturbed.sides[0].samples_s = {2, 1.01, 2};
  EXPECT_TRUE(find_cliffs({timed(1, 1), disturbed}).empty());
}

TEST(find_cliffs, marks_a_rise_in_time_per_byte_and_not_one_in_bytes) {
  const auto found = find_cliffs({timed(257, 8, 2000), timed(1, 1, 1000), timed(256, 2, 2000)});
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(std::tuple(found[0].before, found[0].after, found[0].factor, found[0].exact),
            std::tuple(2U, 0U, 4.0, true));
}

TEST(find_cliffs, allows_for_a_rise_in_flops) {
  std::vector cases{timed(1, 1, 1000), timed(2, 8, 4000)};
  EXPECT_EQ(find_cliffs(cases).size(), 1U);
  cases[0].flops = 1e6;
  cases[1].flops = 8e6;
  EXPECT_TRUE(find_cliffs(cases).empty());
}

}  // namespace
}  // namespace kduel::sample
