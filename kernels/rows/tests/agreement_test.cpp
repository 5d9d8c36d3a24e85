#include "../host/reference.hpp"
#include "runner.hpp"

#include <algorithm>
#include <numeric>

namespace kduel::kernels::rows {
namespace {

integers counting(int rows) {
  integers numbers(rows);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

integers runs(int rows, int mean_length, std::uint64_t seed) {
  integers labels(rows);
  label_runs(labels, mean_length, seed);
  return labels;
}

integers sorted_order(const sample& input) {
  const auto memory = make_reference();
  const table placed = memory->place(input);
  std::vector<std::string> keys(input.rows);
  for (int row = 0; row < input.rows; ++row) { keys[row] = sort_key(placed, row); }
  integers order = counting(input.rows);
  std::sort(order.begin(), order.end(), [&](int a, int b) { return keys[a] < keys[b]; });
  return order;
}

void expect_same_runs(runner& tested, const sample& input, const integers& order) {
  const auto right = make_reference();
  EXPECT_EQ(tested.unique_count(input), right->unique_count(input));
  for (const keep_rule keep : {keep_rule::first, keep_rule::last, keep_rule::none}) {
    EXPECT_EQ(tested.unique(input, keep), right->unique(input, keep));
  }
  EXPECT_EQ(tested.group_offsets(input, order), right->group_offsets(input, order));
  EXPECT_EQ(tested.is_sorted(input), right->is_sorted(input));
}

void expect_same_when_sorted(runner& tested, const sample& sorted, const integers& labels) {
  const auto right = make_reference();
  EXPECT_TRUE(tested.is_sorted(sorted));
  for (const bool count_nulls : {false, true}) {
    EXPECT_EQ(tested.group_nunique(sorted, labels, count_nulls), right->group_nunique(sorted, labels, count_nulls));
  }
}

TEST_P(rows_agreement, random_nested_tables) {
  for (int seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    rng random(seed, 0);
    const schema types = random_schema(random, seed % 5);
    const std::vector<value> rows = random_rows(types, 1 + random.below(300), random);
    const sample input = sample_of(types, rows);
    const integers order = sorted_order(input);
    expect_same_runs(*tested, input, order);

    std::vector<value> sorted;
    for (const int row : order) { sorted.push_back(rows[row]); }
    expect_same_when_sorted(*tested, sample_of(types, sorted), runs(input.rows, 1 + random.below(80), seed));

    // The last row is among the others about half of the time.
    const sample others = sample_of(types, {rows.begin(), rows.end() - 1});
    const sample last = sample_of(types, {rows.back()});
    EXPECT_EQ(tested->contains(others, last), make_reference()->contains(others, last));
  }
}

TEST_P(rows_agreement, a_table_of_many_blocks) {
  constexpr int rows = 50'001;
  const schema types = side_by_side({list_of(leaf(type_id::i32)), leaf(type_id::f32)});
  const recipe wanted{.null_fraction = 0.1, .list_length = 2};
  integers keys = runs(rows, 3, 1);
  const sample sorted = generated_sample(types, keys, wanted, 1);
  expect_same_runs(*tested, sorted, counting(rows));
  expect_same_when_sorted(*tested, sorted, runs(rows, 5000, 2));

  keys.back() /= 2;
  EXPECT_FALSE(tested->is_sorted(generated_sample(types, keys, wanted, 1)));
}

TEST_P(rows_agreement, moments_of_every_number_type) {
  constexpr int rows = 5001;
  for (int type = 0; type <= static_cast<int>(type_id::f64); ++type) {
    const recipe wanted{.null_fraction = 0.2 * (type % 3), .ordered = false};
    const sample input = generated_sample(leaf(static_cast<type_id>(type)), counting(rows), wanted, type);
    for (const int group_length : {1, 3, 40, rows}) {
      SCOPED_TRACE(testing::Message() << "type " << type << ", groups of " << group_length);
      const integers labels = runs(rows, group_length, type);
      const int ddof = type % 2;
      EXPECT_TRUE(agree(tested->group_m2(input, labels), make_reference()->group_m2(input, labels)));
      EXPECT_TRUE(agree(tested->group_std(input, labels, ddof), make_reference()->group_std(input, labels, ddof)));
    }
  }
}

}  // namespace
}  // namespace kduel::kernels::rows
