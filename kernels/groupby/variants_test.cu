// Every variant, pushed down each of its paths, against answers worked out on the CPU.
#include "../common/gpu_test.cuh"
#include "testing/cases.hpp"
#include "tuned/small_input/tiling.hpp"
#include "variants.hpp"

#include <set>

namespace kduel::kernels::groupby::testing {
namespace {

using tuned_groupby::tuning;

/// Stands in for kduel during one launch. Every block has exactly the size asked for, so memcheck sees overruns.
class launch_context final : public abi::context {
 public:
  std::map<std::string, std::string> notes;

  device step() {
    scratch_.next = state_.next = 0;
    return device(*this);
  }

  void* scratch(std::size_t size) override { return scratch_.take(size); }
  void* state(std::size_t size) override { return state_.take(size); }
  void note(abi::text name, abi::value noted) override {
    notes[name.data] = noted.kind == abi::value_kind::string ? noted.string.data : std::to_string(noted.integer);
  }
  void set_used(int /*buffer*/, std::size_t /*count*/) override {}
  void in_parallel(std::size_t count, void (*work)(void*, std::size_t, std::size_t), void* object) override {
    work(object, 0, count);
  }

 private:
  /// Told apart by the order in which a step asks for them.
  struct blocks {
    std::vector<device_array<u8>> made;
    std::size_t next = 0;

    void* take(std::size_t size) {
      if (next == made.size()) { made.emplace_back(size); }
      return made[next++].data();
    }
  };

  blocks scratch_;
  blocks state_;
};

using variant = std::function<void(launch_context&, const query&)>;

variant baseline(baseline_options options) {
  return [=](launch_context& context, const query& asked) {
    prepare_baseline(context.step(), asked);
    run_baseline(context.step(), asked, options);
    note_baseline(context.step(), asked);
  };
}

variant tuned(void (*adjust)(tuning&)) {
  return [=](launch_context& context, const query& asked) {
    tuning chosen = device_tuning();
    adjust(chosen);
    run_tuned(context.step(), asked, chosen);
    note_tuned(context.step(), asked, chosen);
  };
}

void in_few_blocks(tuning& t) { t.multiprocessors = std::min(t.multiprocessors, 3U); }

/// Small inputs take the paths of large ones, and few blocks get many chunks each.
void as_if_large(tuning& t) {
  t.few_keys_from_values = 0;
  t.deferring_from_values = 0;
  t.memo_from_rows = 0;
  t.small_input_rows = 0;
  t.cached_groups = 2048;
  t.rows_per_shared_group = 1;
  in_few_blocks(t);
}

/// The totals take several passes, or outgrow the room for staging them.
void as_if_tiny_card(tuning& t) {
  t = {.multiprocessors = 1,
       .shared_bytes = tuned_groupby::least_shared_bytes,
       .cache_bytes = 1U << 16U,
       .few_keys_from_values = 0,
       .deferring_from_values = 0,
       .memo_from_rows = 0,
       .cached_groups = 32};
}

/// With no sample every forecast is wrong, and the key table has to grow again and again.
void blind(tuning& t) {
  t.small_input_rows = 0;
  t.sampled_places = 0;
  t.cache_bytes = 1U << 14U;
}

/// Tiles are short, so they take several rounds, and are given up for a hundred scattered keys.
void in_rounds(tuning& t) {
  t.multiprocessors = std::min(t.multiprocessors, 9U);
  t.shared_bytes = tuned_groupby::least_shared_bytes;
  t.most_tiled_groups = 100;
}

const std::map<std::string, variant>& variants() {
  using enum aggregation_kernel;
  using enum replication_rule;
  static const std::map<std::string, variant> all = {
      {"reference",
       [](launch_context& context, const query& asked) {
         check(cudaMemset(asked.group_count, 0, sizeof(u32)));
         run_reference(context.step(), asked);
       }},
      {"fixed32", baseline({fixed32})},
      {"per_lane", baseline({per_lane})},
      {"per_lane with a budget", baseline({per_lane, 7})},
      {"per_lane with room for one column", baseline({.rule = per_lane, .most_shared_bytes = 1200})},
      {"per_lane with room for no column", baseline({.rule = per_lane, .most_shared_bytes = 64})},
      {"cudf_fixed32", baseline({fixed32, 0, cudf})},
      {"cudf_per_lane", baseline({per_lane, 0, cudf})},
      {"cudf_per_lane with a budget", baseline({per_lane, 7, cudf})},
      {"cudf_per_lane with room for one column", baseline({per_lane, 0, cudf, 1200})},
      {"cudf_plain_flag", baseline({fixed32, 0, cudf_plain_flag})},
      {"tuned", tuned([](tuning& /*unchanged*/) {})},
      {"tuned in long tiles", tuned(in_few_blocks)},
      {"tuned in several launches", tuned([](tuning& t) { t.small_input_rows = 0; })},
      {"tuned in rounds", tuned(in_rounds)},
      {"tuned blind", tuned(blind)},
      {"tuned as if large", tuned(as_if_large)},
      {"tuned on a tiny card", tuned(as_if_tiny_card)}};
  return all;
}

struct outcome {
  answer found;
  std::map<std::string, std::string> notes;
};

outcome run(const variant& chosen, buffers stored) {
  std::vector<std::pair<bytes*, device_array<u8>>> copies;
  launch_context context;
  chosen(context, stored.locate([&](bytes& buffer) { return copies.emplace_back(&buffer, buffer).second.data(); }));
  check(cudaGetLastError());
  for (const auto& [buffer, copy] : copies) { *buffer = copy.to_host(); }
  return {stored.read(), context.notes};
}

/// Returns the paths that were taken.
std::set<std::string> expect_from_all(const table& given, const answer& expected) {
  const buffers stored(given);
  std::set<std::string> paths;
  for (const auto& [name, each] : variants()) {
    outcome got = run(each, stored);
    EXPECT_EQ(first_difference(got.found, expected), "") << name << ", by path " << got.notes["path"];
    paths.insert(got.notes["path"] + (got.notes["passes"] == "1" ? "" : " in passes"));
    if (got.notes["stages"] == "1") { paths.insert(got.notes["path"] + " in one stage"); }
  }
  return paths;
}

class groupby_variants : public gpu_test {};

TEST_F(groupby_variants, answer_the_hard_cases) {
  for (const hard_case& each : hard_cases()) {
    SCOPED_TRACE(each.name);
    expect_from_all(each.given, each.expected);
  }
}

TEST_F(groupby_variants, agree_with_the_reference_on_random_tables_by_every_path) {
  std::set<std::string> paths;
  for (std::uint64_t seed = 0; seed < 72; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const table given = random_table(random_recipe(seed, 20000), seed);
    paths.merge(expect_from_all(given, reference_answer(given)));
  }
  for (const char* path : {"shared_memory", "shared_memory in passes", "fallback", "private_slots", "shared_atomics",
                           "global_atomics", "global_atomics in passes", "block_sort", "block_sort in passes",
                           "shared_atomics in one stage", "global_atomics in one stage"}) {
    EXPECT_TRUE(paths.contains(path)) << path;
  }
}

TEST_F(groupby_variants, count_past_255_in_many_groups) {
  // On the tiny card, these are too many for a word each, and one block sees all their rows.
  for (const distribution shape : {distribution::uniform, distribution::zipf}) {
    const table given = random_table({{key_type::i32}, 600000, 1500, 1, shape}, 1);
    expect_from_all(given, reference_answer(given));
  }
}

TEST_F(groupby_variants, tuned_numbers_many_rows_in_a_table_that_grows_under_a_full_grid) {
  const table given = random_table({{key_type::i64}, 300000, 50000, 2}, 1);
  EXPECT_EQ(first_difference(run(variants().at("tuned blind"), buffers(given)).found, reference_answer(given)), "");
}

TEST_F(groupby_variants, tuned_takes_the_stages_that_suit_the_number_of_keys) {
  const variant may_defer = tuned([](tuning& t) {
    t.small_input_rows = 0;
    t.deferring_from_values = 0;
  });
  const std::pair<u32, const char*> expected[] = {{300, "1"}, {6000, "2"}, {40000, "1"}};
  for (const auto& [cardinality, stages] : expected) {
    const table given = random_table({{key_type::i32}, 120001, cardinality, 5}, 1);
    outcome got = run(may_defer, buffers(given));
    EXPECT_EQ(first_difference(got.found, reference_answer(given)), "") << cardinality;
    EXPECT_EQ(got.notes["stages"], stages) << cardinality;
  }
}

TEST_F(groupby_variants, tuned_finds_keys_in_its_memo_and_beyond_it) {
  const variant with_memo = tuned([](tuning& t) {
    in_few_blocks(t);
    t.deferring_from_values = 0;
  });
  for (const key_type type : {key_type::u8x2, key_type::i32, key_type::i64}) {
    for (const u32 cardinality : {4000U, 11000U}) {
      const table given = random_table({{type}, 150001, cardinality, 2, distribution::uniform, 0.1}, 1);
      outcome got = run(with_memo, buffers(given));
      EXPECT_EQ(first_difference(got.found, reference_answer(given)), "") << cardinality;
      EXPECT_EQ(got.notes["stages"], "2") << cardinality;
    }
  }
}

TEST_F(groupby_variants, tuned_counts_more_groups_than_it_has_bytes_for) {
  // Pairs of equal rows among scattered ones make runs of odd and even length.
  table given = random_table({{key_type::i32}, 400000, 90000, 2}, 1);
  for (std::size_t row = 0; row + 8 < given.keys.size(); row += 100) {
    std::fill_n(given.keys.begin() + static_cast<std::ptrdiff_t>(row) + 1, 8, given.keys[row]);
  }
  const variant in_bits = tuned([](tuning& t) {
    in_few_blocks(t);
    t.shared_bytes = tuned_groupby::least_shared_bytes;
  });
  EXPECT_EQ(first_difference(run(in_bits, buffers(given)).found, reference_answer(given)), "");
}

TEST_F(groupby_variants, tuned_gives_its_tiles_up_only_for_many_scattered_keys) {
  const std::tuple<u32, distribution, const char*> expected[] = {{50, distribution::uniform, "block_sort"},
                                                                 {2000, distribution::uniform, "global_atomics"},
                                                                 {200, distribution::sorted, "block_sort"}};
  for (const auto& [cardinality, shape, path] : expected) {
    const table given =
        random_table({{key_type::i64, value_type::f64, aggregation::min}, 12000, cardinality, 8, shape, 0.1}, 1);
    outcome got = run(variants().at("tuned in rounds"), buffers(given));
    EXPECT_EQ(first_difference(got.found, reference_answer(given)), "") << cardinality;
    EXPECT_EQ(got.notes["path"], path) << cardinality;
  }
}

TEST_F(groupby_variants, tuned_is_right_with_full_tiles_and_with_one_row_more) {
  const variant& chosen = variants().at("tuned in long tiles");
  tuning limits = device_tuning();
  in_few_blocks(limits);
  const u32 full = limits.multiprocessors * tuned_groupby::detail::most_cells(limits);
  for (const u32 rows : {full, full + 1, full + full / 2}) {
    const std::pair<u32, distribution> keys[] = {{1, distribution::uniform},
                                                 {rows / 65, distribution::sorted},
                                                 {12000, distribution::uniform},
                                                 {rows, distribution::sorted}};
    for (const auto& [cardinality, shape] : keys) {
      const table given = random_table({{key_type::i64}, rows, cardinality, 3, shape}, 1);
      outcome got = run(chosen, buffers(given));
      EXPECT_EQ(first_difference(got.found, reference_answer(given)), "") << rows << " rows, " << cardinality;
      EXPECT_EQ(got.notes["path"], "block_sort");
    }
  }
}

TEST_F(groupby_variants, tuned_counts_rows_with_no_value_column) {
  const table given = random_table({.rows = 5000, .cardinality = 300, .columns = 0}, 1);
  const answer expected = reference_answer(given);
  ASSERT_EQ(expected.size(), 300U);
  for (const char* name : {"tuned", "tuned as if large", "tuned blind"}) {
    EXPECT_EQ(first_difference(run(variants().at(name), buffers(given)).found, expected), "") << name;
  }
}

TEST_F(groupby_variants, baseline_falls_back_where_no_column_fits) {
  const buffers stored(random_table({.rows = 1000, .cardinality = 4}, 1));
  EXPECT_EQ(run(variants().at("per_lane with room for one column"), stored).notes["path"], "shared_memory");
  EXPECT_EQ(run(variants().at("per_lane with room for no column"), stored).notes["path"], "fallback");
}

TEST_F(groupby_variants, slot_budget_sets_the_factor_and_keeps_to_one_pass) {
  const table given = random_table({.rows = 1000, .cardinality = 4, .columns = 2}, 1);
  for (const aggregation_kernel kernel : {aggregation_kernel::lean, aggregation_kernel::cudf}) {
    outcome got = run(baseline({replication_rule::per_lane, 2048, kernel}), buffers(given));
    EXPECT_EQ(first_difference(got.found, reference_answer(given)), "");
    EXPECT_EQ(got.notes["factor"], "512");
    EXPECT_EQ(got.notes["passes"], "1");
  }
}

TEST_F(groupby_variants, slot_budget_beyond_the_card_is_refused_with_the_cause) {
  try {
    run(baseline({replication_rule::per_lane, 100000}), buffers(random_table({.rows = 10}, 1)));
    FAIL() << "it ran";
  } catch (const refused& cause) {
    EXPECT_TRUE(std::string(cause.what()).starts_with("slot_budget 100000 needs 1400060 bytes of shared memory"));
  }
}

}  // namespace
}  // namespace kduel::kernels::groupby::testing
