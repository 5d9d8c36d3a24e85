// Runs the reference, and everything that the forms share (comparator, predicates and terms) under serial algorithms.
#include "../comparisons.hpp"
#include "../moments.hpp"
#include "runner.hpp"

namespace kduel::kernels::rows {
namespace {

template <bool DispatchesOnHost>
struct serial {
  static constexpr bool dispatches_on_host = DispatchesOnHost;
  runner* memory;

  template <class T>
  [[nodiscard]] T* scratch(std::size_t count) const {
    return static_cast<T*>(memory->allocate(count * sizeof(T)));
  }

  friend void tabulate(serial, int count, auto function, auto* results) {
    for (int i = 0; i < count; ++i) { results[i] = function(i); }
  }

  friend void select_rows(serial, int rows, auto predicate, int* selected, int* count) {
    *count = 0;
    for (int row = 0; row < rows; ++row) {
      if (predicate(row)) { selected[(*count)++] = row; }
    }
  }

  friend void count_rows(serial with, int rows, auto predicate, int* count) {
    select_rows(with, rows, predicate, with.scratch<int>(rows), count);
  }

  friend void any_row(serial, int rows, auto predicate, bool* answer) {
    *answer = false;
    for (int row = 0; row < rows; ++row) { *answer = *answer || predicate(row); }
  }

  friend void all_rows(serial, int rows, auto predicate, bool* answer) {
    *answer = true;
    for (int row = 0; row < rows; ++row) { *answer = *answer && predicate(row); }
  }

  friend void sum_by_group(serial, int rows, grouping groups, auto term, auto* sums) {
    for (int group = 0; group < groups.count; ++group) { sums[group] = {}; }
    for (int row = 0; row < rows; ++row) { sums[groups.labels[row]] = sums[groups.labels[row]] + term(row); }
  }
};

template <bool DispatchesOnHost>
std::unique_ptr<runner> make_serial() {
  class serial_runner : public runner {
    void run(const any_task& task) override {
      std::visit([&](const auto& chosen) { perform(serial<DispatchesOnHost>{this}, chosen); }, task);
    }
  };
  return std::make_unique<serial_runner>();
}

const subject typed{"typed", make_serial<true>};
const subject switching{"switching", make_serial<false>};

INSTANTIATE_TEST_SUITE_P(cpu, rows_known_answer,
                         testing::Values(subject{"reference", make_reference}, typed, switching));
INSTANTIATE_TEST_SUITE_P(cpu, rows_agreement, testing::Values(typed, switching));

TEST(rows_moments, refuse_strings_and_a_negative_ddof) {
  EXPECT_THROW(typed.make()->group_m2(sample_of(leaf(type_id::string), {"a"}), {0}), refused);
  EXPECT_THROW(typed.make()->group_std(sample_of(leaf(type_id::i32), {1}), {0}, -1), refused);
}

TEST(rows_schema, limits_the_depth_of_lists_and_not_their_number) {
  schema deepest = leaf(type_id::i32);
  for (int depth = 0; depth < max_list_depth; ++depth) { deepest = list_of(struct_of(deepest)); }
  EXPECT_TRUE(make_table(side_by_side({deepest, deepest}), nullptr, 0).nested);
  EXPECT_THROW(make_table(list_of(deepest), nullptr, 0), refused);
  EXPECT_FALSE(make_table(leaf(type_id::string), nullptr, 0).nested);
}

TEST(rows_generator, runs_have_the_promised_count_whatever_the_seed) {
  for (int seed = 0; seed < 200; ++seed) {
    rng random(seed, 0);
    integers labels(1 + random.below(100), -1);
    const int mean_length = 1 + random.below(20);
    label_runs(labels, mean_length, seed);
    EXPECT_EQ(labels.front(), 0);
    EXPECT_EQ(labels.back() + 1, run_count(static_cast<int>(labels.size()), mean_length));
    for (std::size_t i = 1; i < labels.size(); ++i) {
      EXPECT_TRUE(labels[i] == labels[i - 1] || labels[i] == labels[i - 1] + 1);
    }
  }
}

TEST(rows_generator, keys_give_sorted_runs_with_the_null_rows_as_one) {
  const schema types = side_by_side({list_of(struct_of(leaf(type_id::i32))), list_of(leaf(type_id::f32))});
  integers keys(10'000);
  label_runs(keys, 10, 1);
  const sample made = generated_sample(types, keys, {.null_fraction = 0.25}, 1);
  EXPECT_TRUE(make_reference()->is_sorted(made));
  EXPECT_EQ(make_reference()->unique_count(made), 1 + 750);
}

TEST(rows_generator, refuses_lists_that_offsets_cannot_index) {
  EXPECT_THROW(capacities(list_of(list_of(leaf(type_id::i8))), 1 << 26, {.list_length = 4}), refused);
}

}  // namespace
}  // namespace kduel::kernels::rows
