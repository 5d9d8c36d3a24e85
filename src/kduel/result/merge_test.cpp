#include <kduel/judge/judge.hpp>
#include <kduel/result/baseline.hpp>
#include <kduel/result/merge.hpp>
#include <kduel/result/sample_cases.hpp>

namespace kduel::sample {
namespace {

named_result run_with_code(const std::string& code, std::int64_t n) {
  named_result made{code + ".json", run_of({timed(n, 1)})};
  made.content.runs[0].code = code;
  return made;
}

TEST(merge_results, keeps_each_runs_median) {
  const result two = merge_results({{"a", run_of({timed(2, 1), timed(1, 1)})}, {"b", run_of({timed(1, 2)})}}, {});
  const side_result side = merge_results({{"ab", two}, {"c", run_of({timed(1, 9)})}}, {}).cases.at(1).sides[0];
  EXPECT_EQ(side.run_medians_s, (std::vector<double>{1, 2, 9}));
  EXPECT_EQ(side.median_s, 2);
  EXPECT_EQ(side.checked_launches, 27);
}

TEST(merge_results, keeps_both_a_failed_run_and_the_times_of_the_others_in_any_order) {
  std::vector<named_result> inputs{{"a", run_of({timed(1, 1)})}, {"b", run_of({timed(1, 1)})}, {"c", run_of({})}};
  inputs[2].content.cases = {{.id = timed(1, 1).id, .sides = {{.label = "v", .status = side_status::wrong}}}};
  for (int turn = 0; turn < 3; ++turn) {
    std::ranges::rotate(inputs, inputs.begin() + 1);
    const result merged = loaded(serialize(merge_results(inputs, {})));
    EXPECT_EQ(merged.cases.at(0).sides[0].run_medians_s.size(), 2);
    EXPECT_EQ(judge(merged).code, exit_code::wrong);
    EXPECT_EQ(judge(compare_results(merged, run_of({timed(1, 9)}), {})).code, exit_code::regression);
  }
}

TEST(merge_results, refuses_repeats_of_other_code_but_lets_a_baseline_grow) {
  const std::vector mixed{run_with_code("a", 1), run_with_code("b", 1)};
  EXPECT_THAT(refusal_of([&] { merge_results(mixed, {}); }), HasSubstr("b.json was measured on other code"));
  EXPECT_EQ(merge_results(mixed, {.any_build = true}).cases.size(), 1);

  const named_result two_sweeps{"base.json", merge_results({run_with_code("a", 1), run_with_code("b", 2)}, {})};
  EXPECT_EQ(merge_results({two_sweeps, run_with_code("b", 2)}, {}).runs.size(), 3);
  EXPECT_THAT(refusal_of([&] { merge_results({two_sweeps, run_with_code("c", 2)}, {}); }), HasSubstr("--any-build"));
}

TEST(merge_results, refuses_repeats_with_another_timer) {
  std::vector inputs{run_with_code("a", 1), run_with_code("a", 1)};
  inputs[1].content.cases[0].id.timing.timer = timer_mode::trace;
  EXPECT_THAT(refusal_of([&] { merge_results(inputs, {}); }), HasSubstr(R"(by "events" in one result and by "trace")"));
}

TEST(merge_results, drops_the_digest_of_an_answer_that_varies) {
  std::vector inputs{run_with_code("a", 1), run_with_code("a", 1)};
  inputs[0].content.cases[0].output_digests = {{"steady", "1"}, {"varying", "2"}};
  inputs[1].content.cases[0].output_digests = {{"steady", "1"}, {"varying", "3"}};
  EXPECT_THAT(merge_results(inputs, {}).cases[0].output_digests,
              testing::ElementsAre(testing::Pair("steady", "1"), testing::Pair("varying", "")));
}

TEST(merge_results, keeps_what_any_shard_lacks_and_only_the_waivers_of_all) {
  std::vector shards{run_with_code("a", 1), run_with_code("a", 2)};
  for (int i = 0; i < 2; ++i) { shards[i].content.runs = {{unique_id(), "sweep", "a", i + 1, 2}}; }
  shards[0].content.waivers.removed = true;
  shards[1].content.differences = {{.uncovered = {"a.h"}}};
  const result half = loaded(serialize(merge_results({shards[0]}, {})));
  EXPECT_THAT(judge(half).problems.at(0).text, HasSubstr("missing shards: 2 of 2"));
  const result whole = merge_results({{"half", half}, shards[1]}, {});
  EXPECT_TRUE(whole.complete);
  EXPECT_FALSE(whole.waivers.removed);
  EXPECT_THAT(judge(whole).problems.at(0).text, HasSubstr("a.h"));

  shards[0].content.complete = false;
  EXPECT_FALSE(merge_results({{"cut short", merge_results({shards[0]}, {})}, shards[1]}, {}).complete);
}

TEST(merge_results, refuses_different_gpus_unless_told_to) {
  std::vector<named_result> inputs{{"a", run_of({timed(1, 1)})}, {"b", run_of({timed(1, 1)})}};
  inputs[0].content.environment.gpu = "one";
  inputs[1].content.environment.gpu = "other";
  EXPECT_THROW(merge_results(inputs, {}), failure);
  EXPECT_THROW(require_usable_baseline(inputs[0].content, "a", inputs[1].content.environment, false), failure);
  EXPECT_EQ(merge_results(inputs, {.any_gpu = true}).cases.size(), 1U);
}

}  // namespace
}  // namespace kduel::sample
