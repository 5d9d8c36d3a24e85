// Which kernel of the new side stands for which of the old, and which of them a report blames.
#include <kduel/report/breakdown.hpp>

#include <kduel/report/sample_results.hpp>
#include <kduel/result/baseline.hpp>
#include <kduel/result/file.hpp>
#include <kduel/workload/rng.hpp>

namespace kduel::sample {
namespace {
using testing::ElementsAre;

launched_list kernels(const strings& names) {
  launched_list list;
  for (const auto& name : names) { list.push_back(ran(name, 1e-3)); }
  return list;
}

strings pairs_of(const strings& before, const strings& after) {
  strings pairs;
  for (const auto& one : report::pair_work(kernels(before), kernels(after))) {
    pairs.push_back(fmt::format("{}|{}", one.before ? one.before->name : "", one.after ? one.after->name : ""));
  }
  return pairs;
}

double span_of(const launched_list& list) {
  double total_s = 0;
  for (const auto& work : list) { total_s += work.median_s + work.idle_s - work.overlap_s; }
  return total_s;
}

result duel_of(const launched_list& before, const launched_list& after) {
  result whole{.cases = {duel({}, span_of(before), span_of(after))}};
  whole.cases[0].sides[0].launched = before;
  whole.cases[0].sides[1].launched = after;
  return whole;
}

std::string blamed(const result& whole) {
  return culprits_text(breakdown_of(report::rows_of(whole, whole.cases[0]).back()));
}

TEST(work_pairs, follow_a_kernel_through_a_new_order_new_template_arguments_and_a_new_name) {
  EXPECT_THAT(pairs_of({"a", "b", "c"}, {"c", "b", "a"}), ElementsAre("c|c", "b|b", "a|a"));
  EXPECT_THAT(pairs_of({"void k<add, 4>(int)", "void k<exp, 4>(int)"}, {"void k<exp, 8>(int)", "void k<add, 8>(int)"}),
              ElementsAre("void k<exp, 4>(int)|void k<exp, 8>(int)", "void k<add, 4>(int)|void k<add, 8>(int)"));
  EXPECT_THAT(pairs_of({"softmax"}, {"clear", "softmax_v2"}), ElementsAre("|clear", "softmax|softmax_v2"));
  EXPECT_THAT(pairs_of({"a", "x", "c", "y"}, {"a", "p", "c", "q"}), ElementsAre("a|a", "x|p", "c|c", "y|q"));
}

TEST(work_pairs, do_not_guess_which_of_two_fused_kernels_survived) {
  EXPECT_THAT(pairs_of({"a", "x", "y", "c"}, {"a", "z", "c"}), ElementsAre("a|a", "x|", "y|", "|z", "c|c"));
}

TEST(work_pairs, hold_all_the_time_of_both_sides) {
  const strings names{"a", "b<1>", "b<2>", "a_b", "c", "d"};
  for (int round = 0; round < 300; ++round) {
    rng random(5, round);
    std::array<launched_list, 2> sides;
    for (auto& side : sides) {
      for (auto left = random.below(9); left > 0; --left) {
        launched_work& work = side.emplace_back(ran(names[random.below(names.size())], random.uniform()));
        work.kind = random.chance(0.2) ? work_kind::copy : work_kind::kernel;
        work.count = random.chance(0.05) ? 70 : 1;
      }
    }
    std::array<double, 2> paired_s{};
    for (const auto& one : report::pair_work(sides[0], sides[1])) {
      paired_s = {paired_s[0] + one.old_s(), paired_s[1] + one.new_s()};
    }
    ASSERT_NEAR(paired_s[0], span_of(sides[0]), 1e-9) << round;
    ASSERT_NEAR(paired_s[1], span_of(sides[1]), 1e-9) << round;
  }
}

TEST(breakdown, names_the_kernel_of_a_slower_row_and_what_changed_in_every_format_for_people) {
  const launched_list before = kernels({"scores", "softmax", "mix"});
  launched_list after = before;
  after[0].median_s = 1.01e-3;
  after[1].median_s = 1.5e-3;
  after[1].block = {32, 2, 1};
  after[1].occupancy = 0.5;
  for (const auto format : {report_format::table, report_format::md, report_format::html}) {
    expect_all(
        render(duel_of(before, after), format),
        {"slower in", "softmax +500 us (block 256 to 32x2, occupancy 100% to 50%)", "Where the time went", "mix"});
  }
  expect_none(words_of(duel_of(after, before)), {"softmax"});
  expect_all(render(duel_of(after, before), report_format::html), {"softmax", "-500 us"});
}

TEST(breakdown, names_nothing_without_a_verdict_or_where_the_trace_does_not_show_the_difference) {
  const launched_list before = kernels({"scores", "softmax"});
  launched_list after = before;
  after[1].median_s = 1.02e-3;
  result whole = duel_of(before, after);
  EXPECT_EQ(blamed(whole), "");
  expect_none(render(whole, report_format::html), {"softmax"});
  whole.cases[0].sides[1].paired = compared(2e-3, 2.2e-3);
  whole.cases[0].sides[1].median_s = 2.2e-3;
  EXPECT_EQ(blamed(whole), "");
}

TEST(breakdown, blames_the_one_launch_of_a_kernel_that_changed_and_lost_overlap) {
  launched_list before = kernels({"k", "k", "k"});
  launched_list after = before;
  after[2] = ran("k", 3e-3);
  after[2].grid = {8, 1, 1};
  EXPECT_EQ(blamed(duel_of(before, after)), "k +2.00 ms (grid 1024 to 8)");
  EXPECT_EQ(blamed(duel_of(kernels({"k"}), before)), "k +2.00 ms (new, 2 times)");
  after = before;
  before[1].overlap_s = 0.9e-3;
  EXPECT_EQ(blamed(duel_of(before, after)), "overlap +900 us (less work runs at the same time)");
}

TEST(breakdown, finds_a_wait_that_is_shorter_than_what_tracing_adds) {
  launched_list after = kernels({"a", "b"});
  after[1].idle_s = 90e-6;
  result whole = duel_of(kernels({"a", "b"}), after);
  side_result& side = whole.cases[0].sides[1];
  side.paired = compared(1.85e-3, *(side.median_s = 1.96e-3));
  side.from_call = side.paired->from_call = true;
  EXPECT_EQ(blamed(whole), "idle GPU +110 us (before b, waiting for the host)");
}

TEST(breakdown, keeps_a_long_list_short) {
  strings names;
  for (int i = 0; i < 40; ++i) { names.push_back(fmt::format("k{}", i)); }
  launched_list after = kernels(names);
  after[39].median_s = 9e-3;
  expect_all(words_of(duel_of(kernels(names), after)), {"1.00 ms 9.00 ms +8.00 ms k39", "27.0 ms 0 27 others"});
}

TEST(breakdown, works_against_a_baseline) {
  const auto stored = [](double seconds) {
    result whole{.cases = {{.id = {"count"}, .oracle = oracle::reference, .sides = {timed_side("v", 1e-3 + seconds)}}}};
    whole.cases[0].sides[0].launched = {ran("scores", 1e-3), ran("softmax", seconds)};
    return whole;
  };
  const fs::path file = fs::temp_directory_path() / unique_id();
  replace_file(file, serialize(compare_results(stored(1e-3), stored(2e-3), std::nullopt)));
  EXPECT_EQ(blamed(load_result(file)), "softmax +1.00 ms");
  fs::remove(file);
}

}  // namespace
}  // namespace kduel::sample
