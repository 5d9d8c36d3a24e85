// Whole explanations, from recorded traces and counters.
#include <kduel/explain/explanation.hpp>

#include <kduel/explain/recorded.hpp>
#include <kduel/report/formats.hpp>
#include <kduel/report/sample_results.hpp>
#include <kduel/result/file.hpp>

namespace kduel::explain {
namespace {
using sample::expect_all;

report::document explained(const result& whole, const std::string& side, const profile& taken) {
  return explanation_of(worst_row(whole, side, {}).value(), taken);
}

std::string why(const report::document& told) {
  std::string text;
  for (const auto& part : told.overall) {
    for (const auto& line : part.lines) { text += line.text + "\n"; }
  }
  return text;
}

class planted : public testing::Test {
 protected:
  result whole = load_result(recorded("planted.json"));
  profile taken{recorded_counters("planted")};
};

TEST_F(planted, regressions_are_each_laid_to_their_kernel_and_their_cause_alone) {
  const std::map<std::string, std::string> endings{
      {"uncoalesced_loads", "in transpose<true, false, 1>. Likely cause: uncoalesced loads"},
      {"uncoalesced_stores", "in transpose<false, true, 1>. Likely cause: uncoalesced stores"},
      {"bank_conflicts", "in transpose<false, false, 0>. Likely cause: bank conflicts"},
      {"spills", "in scramble_in_few_registers. Likely cause: spills to local memory"},
      {"more_instructions", "in scramble_twice. Likely cause: more instructions"},
      {"more_traffic", "in add_up<(adding)3>. Likely cause: more memory traffic"},
      {"lost_occupancy", "in add_up<(adding)0>. Likely cause: lost occupancy"},
      {"small_blocks", "in add_up<(adding)0>. Likely cause: lost occupancy"},
      {"small_grid", "in add_up<(adding)0>. Likely cause: lost occupancy, from too few blocks"},
      {"contended_atomics", "in add_up<(adding)2>. Likely cause: contended atomics"},
      {"contended_shared_atomics", "in add_up<(adding)1>. Likely cause: contended atomics"},
      {"extra_copy", "in copy on the GPU. Cause: an extra copy"},
      {"host_wait", "in idle GPU. Cause: a wait for the host"}};
  for (const auto& [side, ending] : endings) {
    const report::document told = explained(whole, side, taken);
    EXPECT_THAT(told.verdict.text, testing::EndsWith(ending));
    EXPECT_EQ(sample::occurrences(why(told), "\n"), 1U) << why(told);
  }
}

TEST_F(planted, divergence_is_laid_to_idle_lanes) {
  EXPECT_THAT(explained(load_result(recorded("divergence.json")), "", {recorded_counters("divergence")}).verdict.text,
              testing::EndsWith("in scramble_by_cases. Likely cause: idle lanes (divergence)"));
}

TEST_F(planted, regressions_need_counters_only_for_the_kernel_that_changed) {
  const auto functions = [&](const char* side) { return functions_to_profile(worst_row(whole, side, {}).value()); };
  EXPECT_EQ(functions("spills"), (strings{"scramble", "scramble_in_few_registers"}));
  EXPECT_EQ(functions(""), strings{"add_up"}) << "the worst has contended atomics";
  EXPECT_EQ(functions("extra_copy"), strings{});
  EXPECT_EQ(functions("host_wait"), strings{});
}

TEST_F(planted, spills_are_shown_with_their_figures_and_their_machine_code) {
  taken.file = "my profile.ncu-rep";
  for (auto& launch : taken.launches) {
    launch.code = {.instructions = 174};
    if (launch.local_sectors() > 0) { launch.code = parse_machine_code(read_file(recorded("spills_code.csv"))); }
  }
  const report::document told = explained(whole, "spills", taken);
  for (const auto& text : {render_terminal(told, false), render_markdown(told, ""), render_html(told, "")}) {
    expect_all(text, {"registers 48 to 24", "bytes through local memory", "11.8 GB", "machine code: STL",
                      "ncu-ui 'my profile.ncu-rep'"});
  }
}

TEST_F(planted, code_that_is_no_slower_has_no_kernel_and_no_cause_named) {
  // This was recorded from a form of `divergence` whose branches the compiler had merged.
  const report::document told = explained(whole, "divergence", taken);
  EXPECT_THAT(told.verdict.text, testing::EndsWith("so there is no difference to explain"));
  EXPECT_EQ(why(told), "");
  EXPECT_TRUE(told.findings.empty());
}

TEST_F(planted, regressions_get_no_cause_from_counters_that_are_absent_or_show_no_difference) {
  const report::document bare = explained(whole, "spills", {.why_none = "ncu was not found"});
  EXPECT_THAT(bare.verdict.text, testing::EndsWith("2.1 times as slow as clean, in scramble_in_few_registers"));
  EXPECT_EQ(why(bare), "No counters were read: ncu was not found.\n");

  for (auto& launch : taken.launches) { launch.nanoseconds = 1000; }
  EXPECT_THAT(why(explained(whole, "spills", taken)), testing::StartsWith("Run alone under ncu"));
  for (auto& launch : taken.launches) { launch.block[0] = 1; }
  EXPECT_THAT(why(explained(whole, "spills", taken)), testing::StartsWith("ncu did not see"));
}

TEST(groupby, has_bank_conflicts_with_a_hot_key_and_idle_lanes_in_cudfs_kernel) {
  const result whole = load_result(recorded("groupby.json"));
  expect_all(why(explained(whole, "per_lane", {recorded_counters("groupby_hot")})),
             {"Likely cause: bank conflicts, in per_lane's baseline::aggregate_in_shared_memory",
              "777 million conflicts, against 98."});
  expect_all(why(explained(whole, "cudf_fixed32", {recorded_counters("groupby_cudf")})),
             {"Likely cause: idle lanes (divergence), in cudf_fixed32's baseline::aggregate_like_cudf",
              "9.3 of a warp's 32 lanes, against 23.6"});
}

TEST(groupby, gain_is_explained_by_what_the_old_side_suffers_from) {
  result whole = load_result(recorded("groupby.json"));
  auto& sides = whole.cases.at(1).sides;
  sides[0].paired = sample::compared(*sides[1].median_s, *sides[0].median_s);
  sides[0].against = sides[1].label;
  sides[1].paired.reset();
  EXPECT_THAT(explained(whole, "cudf_plain_flag", {recorded_counters("groupby_cudf")}).verdict.text,
              testing::EndsWith("Likely cause: idle lanes (divergence) in cudf_fixed32"));
}

TEST(worst_row, is_the_greatest_loss_or_else_the_greatest_gain_of_those_chosen) {
  const result whole = sample::gate();
  EXPECT_EQ(worst_row(whole, "", {}).value().owner, &whole.cases[2]);
  EXPECT_EQ(worst_row(whole, "after", {{"bins", {256, 257}}}).value().owner, &whole.cases[1]);
  EXPECT_FALSE(worst_row(whole, "before", {}));
}

}  // namespace
}  // namespace kduel::explain
