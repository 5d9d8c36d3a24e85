#include <kduel/judge/judge.hpp>
#include <kduel/result/baseline.hpp>
#include <kduel/result/sample_cases.hpp>
#include <kduel/result/select.hpp>
#include <kduel/result/timers.hpp>

namespace kduel::sample {
namespace {
using enum exit_code;

exit_code code_of(const result& baseline, const result& current) {
  return judge(compare_results(baseline, current, {})).code;
}

side_result held_side(const case_result& stored, const case_result& current) {
  return compare_results(run_of({stored}), run_of({current}), {}).cases.at(0).sides.at(0);
}

TEST(compare_results, gives_a_missing_axis_its_default_and_keeps_modes_apart) {
  result later = run_of({timed(1, 1)});
  later.cases[0].id.axes.insert(later.cases[0].id.axes.begin(), {"added", std::string("x")});
  later.axis_defaults["w"] = {{"added", std::string("x")}};
  const result earlier = run_of({timed(1, 1)});
  EXPECT_EQ(judge(compare_results(earlier, later, {})).code, exit_code::fine);
  EXPECT_EQ(judge(compare_results(later, earlier, {})).code, exit_code::fine);
  later.cases[0].id.timing.cache = cache_mode::warm;
  EXPECT_EQ(judge(compare_results(earlier, later, {})).code, exit_code::not_measured);
}

TEST(compare_results, fails_a_case_that_is_now_skipped_or_untimed) {
  const result earlier = run_of({timed(1, 1), timed(2, 1)});
  result later = earlier;
  later.cases[1].sides[0].median_s.reset();
  EXPECT_EQ(judge(compare_results(earlier, later, {})).code, exit_code::not_measured);
  later.cases[1].sides[0].status = side_status::skipped;
  EXPECT_EQ(judge(compare_results(earlier, later, {})).code, exit_code::not_measured);
}

TEST(compare_results, knows_a_side_with_or_without_its_twin) {
  result twins = run_of({timed(1, 1)});
  auto& sides = twins.cases[0].sides;
  sides.insert(sides.begin(), {.label = "v@old", .role = side_role::old_side, .checked_launches = 9, .median_s = 9});
  sides[1].label = "v@new";
  EXPECT_EQ(judge(compare_results(twins, run_of({timed(1, 1)}), {})).code, exit_code::fine);
  EXPECT_EQ(judge(compare_results(run_of({timed(1, 0.5)}), twins, {})).code, exit_code::regression);
}

TEST(compare_results, needs_a_waiver_for_a_side_or_a_case_or_a_repeat_that_is_gone) {
  result with_side = run_of({timed(1, 1)});
  with_side.cases[0].sides.push_back({.label = "u", .median_s = 1});
  for (const result& earlier : {with_side, run_of({timed(1, 1), timed(2, 1)}), run_of({timed(1, 1), timed(1, 1)})}) {
    result later = run_of({timed(1, 1)});
    later.waivers.removed = true;  // for another baseline
    result compared = loaded(serialize(compare_results(earlier, later, {})));
    EXPECT_THAT(judge(compared).problems.at(0).text, HasSubstr("--allow-removed"));
    compared.waivers.removed = true;
    EXPECT_EQ(judge(compared).code, fine);
  }
}

TEST(compare_results, follows_a_renamed_variant_until_the_baseline_is_made_again) {
  result renamed = run_of({timed(1, 9)});
  side_result& side = renamed.cases[0].sides[0];
  side.label = "v2@new";
  side.variant = "v2";
  EXPECT_EQ(code_of(run_of({timed(1, 1)}), renamed), not_measured);
  side.former_variant = "v";
  EXPECT_EQ(code_of(run_of({timed(1, 1)}), renamed), regression);
  EXPECT_EQ(code_of(renamed, renamed), fine);
}

TEST(compare_results, passes_nothing_against_a_side_that_had_failed) {
  const result later = run_of({timed(1, 1), timed(2, 9)});
  for (const side_status status :
       {side_status::skipped, side_status::timeout, side_status::error, side_status::wrong}) {
    result earlier = run_of({timed(1, 1), timed(2, 1)});
    earlier.cases[1].sides[0] = {.label = "v", .status = status};
    const result compared = compare_results(earlier, later, {});
    EXPECT_THAT(judge(compared).problems.at(0).text, HasSubstr("make the baseline again"));
    EXPECT_EQ(code_of(later, compared), fine) << "its own times are still good";
  }
}

TEST(compare_results, takes_a_case_that_the_workload_had_skipped_for_a_new_one) {
  const case_result skipped{.id = timed(2, 1).id, .sides = {{.label = "v", .status = side_status::skipped}}};
  EXPECT_EQ(code_of(run_of({timed(1, 1), skipped}), run_of({timed(1, 1), timed(2, 9)})), fine);
}

result lone(const char* inputs, std::map<std::string, std::string> outputs) {
  result whole = run_of({timed(1, 1)});
  case_result& one = whole.cases[0];
  one.oracle = oracle::old_side;
  one.input_digest = inputs;
  one.output_digests = std::move(outputs);
  one.sides[0].unchecked = true;
  return whole;
}

TEST(compare_results, checks_a_lone_side_by_the_digests_of_the_baseline) {
  const result exact = lone("in", {{"a", "1"}, {"b", "2"}});
  const result inexact = lone("in", {{"a", "1"}, {"b", ""}});
  EXPECT_EQ(code_of(exact, exact), fine);
  EXPECT_EQ(code_of(exact, lone("in", {{"a", "1"}, {"b", "3"}})), wrong);
  EXPECT_EQ(code_of(inexact, lone("in", {{"a", "3"}, {"b", ""}})), wrong);
  EXPECT_EQ(code_of(inexact, inexact), not_measured);
  EXPECT_EQ(code_of(exact, lone("in", {{"a", "1"}})), not_measured);
  EXPECT_EQ(code_of(exact, lone("other", {{"a", "3"}, {"b", "4"}})), not_measured);
  EXPECT_THAT(judge(compare_results(lone("", {}), exact, {})).problems.at(0).text, HasSubstr("make it again"));
}

TEST(compare_results, sees_sides_that_agree_with_each_other_but_not_with_the_baseline) {
  result agreeing = lone("in", {{"a", "2"}});
  agreeing.cases[0].sides[0].unchecked = false;
  EXPECT_EQ(code_of(lone("in", {{"a", "1"}}), agreeing), wrong);
}

TEST(compare_results, does_not_pass_six_percent_or_a_tail) {
  const result earlier = run_of({timed(1, 1)});
  EXPECT_EQ(code_of(earlier, run_of({timed(1, 1.03)})), fine);
  EXPECT_EQ(code_of(earlier, run_of({timed(1, 1.06)})), undecided);
  result steady = earlier;
  steady.cases[0].sides[0].samples_s.assign(40, 1);
  result stalling = steady;
  stalling.cases[0].sides[0].samples_s[0] = 100;
  EXPECT_EQ(code_of(steady, stalling), fine);
  std::fill_n(stalling.cases[0].sides[0].samples_s.begin(), 10, 20);
  EXPECT_EQ(code_of(steady, stalling), undecided);
}

TEST(compare_results, holds_a_mean_only_against_a_mean) {
  case_result only_mean = timed(1, 2);
  only_mean.sides[0].time_is_mean = true;
  only_mean.sides[0].stated = {2, 0, 1};
  case_result with_median = timed(1, 1);
  with_median.sides[0].stated = {2, 0, 1};
  EXPECT_EQ(held_side(only_mean, with_median).stored->verdict, verdict::same);
  EXPECT_EQ(held_side(with_median, only_mean).stored->verdict, verdict::same);
}

TEST(compare_results, counts_no_gain_that_lies_outside_the_time) {
  case_result waited = timed(1, 10);
  waited.sides[0].from_call = true;
  case_result now = timed(1, 5);
  now.sides[0].host_s = 1;
  EXPECT_EQ(held_side(waited, now).stored->verdict, verdict::not_slower);
  now.sides[0].host_s = 7;
  EXPECT_EQ(held_side(waited, now).stored->verdict, verdict::slower);
  EXPECT_EQ(held_side(timed(1, 10), now).stored->verdict, verdict::faster);
  now.sides[0].collect_s = 5;
  EXPECT_EQ(held_side(timed(1, 10), now).stored->verdict, verdict::not_slower);
}

TEST(compare_results, matches_a_case_whose_axis_lost_its_path_in_the_file) {
  result whole = run_of({timed(1, 1), timed(1, 9)});
  whole.cases[0].id.axes = {{"file", "/home/someone/a/x.bin"}};
  whole.cases[1].id.axes = {{"file", "/home/someone/b/x.bin"}};
  const result stored = loaded(serialize(whole));
  std::ranges::reverse(whole.cases);
  EXPECT_EQ(code_of(stored, whole), fine);
}

TEST(stored_timers, give_the_timer_of_a_case_and_refuse_another) {
  result earlier = run_of({timed(1, 1), timed(1, 2)});
  earlier.cases[0].id.timing = {.timer = timer_mode::wall, .timer_is_named = true};
  const stored_timers timers(earlier, {{"w", {{"added", 7}}}});
  case_id id{"w", {{"added", 7}, {"n", 1}}, {.timer = timer_mode::trace}};
  EXPECT_EQ(timers.timer_of(id), timer_mode::events);
  id.timing.cache = cache_mode::warm;
  EXPECT_EQ(timers.timer_of(id), std::nullopt);

  EXPECT_EQ(code_of(earlier, earlier), fine);
  result later = earlier;
  later.cases[1].id.timing.timer = timer_mode::trace;
  EXPECT_THAT(refusal_of([&] { code_of(earlier, later); }), HasSubstr(R"(put "timer": "events" in the sweep)"));
  later.cases.push_back(earlier.cases[1]);
  EXPECT_EQ(code_of(earlier, later), fine) << "the traced case is a new one";
}

TEST(keep_selected, compares_part_of_two_results_and_refuses_a_slip) {
  const auto code_with = [](const selection& chosen) {
    result earlier = run_of({timed(10, 1), timed(11, 1), timed(20, 1)});
    result later = run_of({timed(10, 1), timed(11, 9)});
    keep_selected(earlier, later, chosen);
    return code_of(earlier, later);
  };
  EXPECT_EQ(code_with({{"n", {"1e1"}}}), fine);
  EXPECT_EQ(code_with({{"n", {"1*"}}, {"workload", {"w"}}}), regression);
  EXPECT_EQ(code_with({{"n", {"10", "20"}}}), not_measured);
  EXPECT_THAT(refusal_of([&] { code_with({{"n", {"10", "12"}}}); }), HasSubstr("n=12"));
  EXPECT_THAT(refusal_of([&] { code_with({{"m", {"10"}}}); }), HasSubstr(R"(did you mean "n")"));
}

}  // namespace
}  // namespace kduel::sample
