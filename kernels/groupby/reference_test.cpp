#include "testing/cases.hpp"

#include <gtest/gtest.h>

namespace kduel::kernels::groupby::testing {
namespace {

/// The rules of the workload, row by row.
answer by_definition(const table& given) {
  answer groups;
  for (std::size_t row = 0; row < given.keys.size(); ++row) {
    if (!given.keys[row]) { continue; }
    group& into = groups[*given.keys[row]];
    ++into.size;
    into.results.resize(given.columns.size());
    for (std::size_t c = 0; c < given.columns.size(); ++c) {
      const cell& value = given.columns[c][row];
      cell& result = into.results[c];
      if (!value) { continue; }
      if (result && given.types.operation == aggregation::sum) {
        *result += *value;
      } else if (!result || std::isnan(*result) ||
                 (given.types.operation == aggregation::min ? *value < *result : *value > *result)) {
        result = value;
      }
    }
  }
  return groups;
}

TEST(groupby_reference, answers_the_hard_cases) {
  for (const hard_case& each : hard_cases()) {
    EXPECT_EQ(first_difference(reference_answer(each.given), each.expected), "") << each.name;
  }
}

// The definition sums in long double, so this also shows that the generated values sum exactly in their own type.
TEST(groupby_reference, follows_the_definition_on_random_tables) {
  for (std::uint64_t seed = 0; seed < 144; ++seed) {
    const table given = random_table(random_recipe(seed, 3000), seed);
    EXPECT_EQ(first_difference(reference_answer(given), by_definition(given)), "") << "seed " << seed;
  }
}

TEST(groupby_reference, comparison_sees_each_kind_of_difference) {
  const answer expected{{1, {2, {5}}}};
  EXPECT_EQ(first_difference(expected, expected), "");
  for (const answer& wrong : std::vector<answer>{{},
                                                 {{1, {3, {5}}}},
                                                 {{1, {2, {6}}}},
                                                 {{1, {2, {std::nullopt}}}},
                                                 {{1, {2, {std::nanl("")}}}},
                                                 {{1, {2, {5}}}, {2, {1, {0}}}}}) {
    EXPECT_NE(first_difference(wrong, expected), "");
  }
}

}  // namespace
}  // namespace kduel::kernels::groupby::testing
