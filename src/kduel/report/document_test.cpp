// What reports say, read from the terminal's.
#include <kduel/report/sample_results.hpp>

namespace kduel::sample {
namespace {

TEST(document, shows_times_speedups_and_the_floor) {
  const std::string text = words_of(gate());
  expect_all(text, {"count rows=1000: after vs before bins old new speedup interval verdict GB/s floor",
                    "256 4.00 ms 2.00 ms 2.000x 1.980-2.020 faster 500 50%", "Hardware: Test GPU",
                    "3 cases: checked against the workload's reference",
                    "count rows=1000 bins=4096: after is 2.0 times as slow as before"});
  EXPECT_TRUE(text.ends_with("FAIL, regression: 1 slower, 2 faster in 3 cases ")) << text;
}

TEST(document, takes_the_geometric_mean_of_each_pair) {
  expect_all(words_of(gate()), {"after vs before 3 2.000x 0.500x runs 2.0 times as fast"});
}

TEST(document, does_not_fail_a_run_for_being_slower) {
  result whole = gate();
  whole.activity = activity::run;
  expect_all(words_of(whole), {"OK: 1 slower, 2 faster"});
  expect_none(words_of(whole), {"FAIL", "problem"});
}

TEST(document, gives_a_small_slowdown_in_percent_and_a_large_one_in_times) {
  const result whole{.activity = activity::gate, .cases = {duel({{"n", 1}}, 1, 1.043), duel({{"n", 2}}, 1, 3.226)}};
  for (const auto format : {report_format::table, report_format::md, report_format::html, report_format::junit}) {
    expect_all(render(whole, format),
               {"is 4.3% slower than before", "is 3.2 times as slow as before", "runs 1.8 times as slow"});
  }
}

TEST(document, names_settings_that_never_vary_once) {
  result whole = gate();
  const named_values defaults{{"seed", 1}, {"skew", 0}};
  whole.axis_defaults["count"] = defaults;
  for (auto& one : whole.cases) { one.id.axes.insert(one.id.axes.end(), defaults.begin(), defaults.end()); }
  whole.cases[0].same_answer = true;
  expect_all(words_of(whole), {"count rows=1000: after vs before", "count bins=256: two seeds",
                               "count bins=4096: after is", "In every case of count: rows=1000 seed=1 skew=0"});
  EXPECT_EQ(occurrences(words_of(whole), "skew"), 1);
  expect_all(render(whole, report_format::junit),
             {R"(name="count rows=1000 bins=4096 seed=1 skew=0: after")", R"(failures="1")"});

  whole.runs = {{.shard = 1, .shards = 2}};
  expect_all(words_of(whole), {"count rows=1000 bins=4096: after is"});
}

TEST(document, says_why_a_gate_passes_with_a_wrong_old_side) {
  result whole = gate();
  fail(whole.cases[2].sides[0], side_status::wrong, "counts[0] is 0, not 1");
  whole.cases[2].sides[1].paired.reset();
  expect_all(words_of(whole), {"4096 before - - - - wrong", "PASS: 1 wrong before the change"});
}

TEST(document, puts_exact_cliffs_first) {
  result whole = gate();
  std::ranges::reverse(whole.cases);
  expect_all(words_of(whole), {"before bins 256 to 257 4.00x exact count after bins 257 to 4096 16.0x count"});
}

TEST(document, has_a_row_for_each_comparison_of_a_side) {
  result whole = gate();
  whole.cases.resize(1);
  whole.cases[0].sides[1].stored = compared(1e-3, 2e-3, method::threshold);
  expect_all(words_of(whole), {"after vs before 4.00 ms 2.00 ms", "after vs baseline 1.00 ms 2.00 ms 0.500x",
                               "1 verdict by threshold alone"});
}

TEST(document, times_sides_that_have_no_opponent) {
  result whole{.cases = {{.id = {"count"}, .sides = {timed_side("a", 2e-6), timed_side("b", 1.5)}}}};
  expect_all(words_of(whole), {"side time verdict a 2.00 us ok b 1.50 s ok", "not checked by kduel"});
}

TEST(document, lists_both_sides_of_a_check_without_times) {
  result whole = gate();
  whole.depth = depth::checked;
  for (auto& one : whole.cases) {
    one.oracle = oracle::old_side;
    for (auto& side : one.sides) { fail(side, side_status::ok, ""); }
  }
  expect_all(words_of(whole),
             {"bins side verdict 256 before ok 256 after ok", "checked, not timed", "it is the oracle", "PASS"});
}

TEST(document, explains_each_side_that_has_no_verdict) {
  result whole = gate();
  fail(whole.cases[0].sides[1], side_status::wrong, "counts[3] is 7, not 8");
  fail(whole.cases[1].sides[0], side_status::wrong, "counts[0] is 0, not 1");
  whole.cases[1].sides[1].paired.reset();
  whole.cases[2].sides.push_back({.label = "fresh", .presence = presence::added, .median_s = 1e-3});
  whole.cases[2].sides.push_back({.label = "stale", .status = side_status::skipped, .presence = presence::removed});
  whole.cases.push_back({.id = {"count", {{"rows", 1000}, {"bins", 0}}},
                         .sides = {{.label = "after", .status = side_status::skipped, .message = "needs a bin"}}});
  expect_all(words_of(whole), {"bins=256: after is wrong: counts[3] is 7, not 8",
                               "bins=257: before is wrong, and the new side fixes that: counts[0] is 0, not 1",
                               "bins=4096: fresh was added", "bins=4096: stale was removed",
                               "bins=0: skipped: needs a bin", "FAIL, wrong result"});
}

TEST(document, gives_the_advice_of_an_undecided_verdict_whether_or_not_it_fails) {
  result whole{.cases = {duel({}, 1e-3, 1e-3)}};
  comparison& open = *whole.cases[0].sides[1].paired;
  open.verdict = verdict::undecided;
  open.total_ratio = 1.1;
  open.advice = "kduel gate count.json --budget 20";
  for (const activity kind : {activity::run, activity::gate}) {
    whole.activity = kind;
    EXPECT_EQ(occurrences(words_of(whole), "--budget 20"), 1);
    expect_all(words_of(whole), {"takes 10% more time in total"});
  }
}

TEST(document, says_a_note_once_until_it_changes) {
  result whole = gate();
  for (auto& one : whole.cases) { one.sides[1].notes = {{"path", "shared"}, {"copies", 32}}; }
  whole.cases[2].sides[1].notes[1].second = 2;
  expect_all(words_of(whole), {"after 256 copies=32 after 4096 copies=2 after: path=shared"});
}

TEST(document, says_what_limits_the_result) {
  result whole = gate();
  whole.complete = false;
  whole.notices = {"another process used the GPU"};
  whole.differences = {{"v1", "v2", {"a.cu", "b.cuh"}}, {"v2", "v3", {}}};
  expect_all(words_of(whole), {"is incomplete", "another process used the GPU", "differ between v1 and v2: a.cu, b.cuh",
                               "No compiled file differs between v2 and v3", "FAIL, incomplete"});
}

TEST(document, sets_compile_time_beside_run_time) {
  result whole{.cases = {duel({}, 1e-3, 1.04e-3)}, .builds = {unit("unique", 40, 10), unit("contains", 20, 10)}};
  expect_all(
      words_of(whole),
      {"unit before after unique 40.0 s 10.0 s (4.00x) contains 20.0 s 10.0 s (2.00x) total 60.0 s 20.0 s (3.00x)",
       "compiles 3.0 times as fast, runs 4% slower", "ptxas 30.0 s", "total 4 MB 4 MB (1.00x)",
       "unique after 900 MB 32 2048 0 0 identical"});
}

TEST(document, shows_build_facts_in_every_format) {
  result whole{.activity = activity::build, .builds = {unit("unique", 40, 10)}};
  whole.builds[0].sides[1].limits_exceeded = {"registers grew by 9"};
  whole.builds[0].sides[1].remarks = {"an atomic became a loop"};
  for (const auto format : all_formats) {
    expect_all(render(whole, format), {"unique", "ptxas", "tally::add", "ATOMS.CAST.SPIN.64", "identical",
                                       "registers grew by 9", "an atomic became a loop"});
  }
}

TEST(document, picks_spills_and_retry_loops_out_of_hundreds_of_kernels) {
  result whole{.activity = activity::build, .builds = {unit("unique", 40, 10)}};
  const std::string long_name =
      "void cub::v2::detail::scan<cub::policy<" + std::string(200, 'x') + ">, mine::(anonymous namespace)::plus>(int)";
  for (auto& side : whole.builds[0].sides) {
    for (int i = 0; i < 500; ++i) {
      side.kernels.push_back({.name = fmt::format("dull{}()", i), .instructions = 1000});
    }
  }
  whole.builds[0].sides[1].kernels.push_back({.name = long_name, .spill_bytes = 8});
  const std::string text = words_of(whole);
  expect_all(text, {"detail::scan<... plus ...>", "before,after", "486 more kernels"});
  expect_all(words_of({.builds = {unit("unique", 40, 10)}}), {"Kernels of unique, alike in before, after kernel regs"});
  EXPECT_EQ(occurrences(text, "tally::add<long>"), 1);
  EXPECT_EQ(occurrences(text, "dull"), 14);
}

}  // namespace
}  // namespace kduel::sample
