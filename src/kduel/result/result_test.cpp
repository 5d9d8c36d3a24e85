#include <kduel/result/baseline.hpp>
#include <kduel/result/cliffs.hpp>
#include <kduel/result/file.hpp>
#include <kduel/result/merge.hpp>
#include <kduel/result/outcome.hpp>

#include <gmock/gmock.h>

namespace kduel {
namespace {

case_result timed(std::int64_t n, double seconds, std::uint64_t bytes = 1000) {
  return {
      .id = {"w", {{"n", n}}}, .bytes = bytes, .sides = {{.label = "v", .median_s = seconds, .samples_s = {seconds}}}};
}

result run_of(std::vector<case_result> cases) { return {.runs = {{unique_id()}}, .cases = std::move(cases)}; }

result loaded(std::string_view text) {
  const fs::path path = fs::temp_directory_path() / unique_id();
  replace_file(path, text);
  const std::shared_ptr<void> removal(nullptr, [&](void*) { fs::remove(path); });
  return load_result(path);
}

// Every later release must read this file, and every one in results/, with nothing lost.
TEST(result_file, keeps_all_of_version_1) {
  const std::string text = read_file(KDUEL_SOURCE_DIR "/src/kduel/result/testdata/version1.json");
  EXPECT_EQ(serialize(loaded(text)), text);
}

TEST(result_file, reads_the_published_results) {
  for (const fs::path& file : fs::directory_iterator(KDUEL_SOURCE_DIR "/results")) {
    const result stored = load_result(file);
    EXPECT_TRUE(stored.complete) << file;
    EXPECT_EQ(serialize(stored), read_file(file)) << file;
  }
}

TEST(result_file, needs_only_the_essential_members_and_refuses_a_later_version) {
  const result least = loaded(R"({"format": "kduel-result", "version": 1, "complete": true,
      "cases": [{"workload": "w", "sides": [{"label": "v", "status": "ok", "samples_s": [1, 2, 9]}]}]})");
  EXPECT_EQ(least.cases.at(0).sides.at(0).median_s, 2);
  EXPECT_THAT([] { loaded(R"({"format": "kduel-result", "version": 2})"); },
              ::testing::ThrowsMessage<failure>(::testing::HasSubstr("upgrade kduel")));
}

TEST(journal, keeps_every_whole_line_wherever_it_is_cut) {
  const std::string header = journal_header(run_of({}));
  const std::string text =
      header + journal_entry(0, timed(1, 1)) + journal_entry(1, timed(2, 1)) + journal_entry(0, timed(1, 5));
  for (std::size_t size = 0; size <= text.size(); ++size) {
    const std::string cut = text.substr(0, size);
    const auto content = parse_journal(cut);
    ASSERT_EQ(content.has_value(), size >= header.size());
    if (content) { EXPECT_EQ(content->whole_bytes, cut.rfind('\n') + 1); }
  }
  EXPECT_EQ(parse_journal(text)->cases.at(0).sides[0].median_s, 5);
  EXPECT_FALSE(loaded(text).complete);
}

TEST(judge, puts_wrong_before_unmeasured_before_slower_before_undecided) {
  result whole = run_of({timed(1, 1), timed(2, 1), timed(3, 1), timed(4, 1)});
  whole.activity = activity::gate;
  EXPECT_EQ(judge(whole).code, exit_code::not_measured) << "nothing was compared";
  comparison& undecided = whole.cases[0].sides[0].paired.emplace();
  undecided.speedup_interval = {0.97, 1.01};
  EXPECT_EQ(judge(whole).code, exit_code::fine);
  undecided.total_ratio = 1.05;
  EXPECT_EQ(judge(whole).code, exit_code::undecided);
  whole.cases[1].sides[0].paired.emplace().verdict = verdict::slower;
  EXPECT_EQ(judge(whole).code, exit_code::regression);
  whole.cases[2].sides[0].status = side_status::timeout;
  EXPECT_EQ(judge(whole).code, exit_code::not_measured);
  whole.cases[3].sides[0].status = side_status::wrong;
  EXPECT_EQ(judge(whole).code, exit_code::wrong);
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
  twins.cases[0].sides = {{.label = "v@old", .median_s = 9}, {.label = "v@new", .median_s = 1}};
  EXPECT_EQ(judge(compare_results(twins, run_of({timed(1, 1)}), {})).code, exit_code::fine);
  EXPECT_EQ(judge(compare_results(run_of({timed(1, 0.5)}), twins, {})).code, exit_code::regression);
}

TEST(judge, does_not_let_one_workload_hide_that_another_was_not_compared) {
  result whole = run_of({timed(1, 1), timed(2, 1)});
  whole.activity = activity::gate;
  whole.cases[0].sides[0].paired.emplace().verdict = verdict::same;
  whole.cases[1].sides.push_back({.label = "u", .status = side_status::skipped, .presence = presence::removed});
  EXPECT_EQ(judge(whole).code, exit_code::fine);
  whole.cases[1].id.workload = "other";
  EXPECT_EQ(judge(whole).code, exit_code::not_measured);
}

TEST(merge_results, keeps_each_runs_median_and_the_worst_status) {
  result broken = run_of({timed(1, 9), timed(2, 1)});
  broken.cases[1].sides[0].status = side_status::wrong;
  const result two = merge_results({{"a", run_of({timed(2, 1), timed(1, 1)})}, {"b", run_of({timed(1, 2)})}}, {});
  const result three = merge_results({{"ab", two}, {"c", broken}}, {});
  EXPECT_EQ(three.cases.at(1).sides[0].run_medians_s, (std::vector<double>{1, 2, 9}));
  EXPECT_EQ(three.cases[1].sides[0].median_s, 2);
  EXPECT_EQ(three.cases[0].sides[0].status, side_status::wrong);
}

TEST(merge_results, refuses_different_gpus_unless_told_to) {
  std::vector<named_result> inputs{{"a", run_of({timed(1, 1)})}, {"b", run_of({timed(1, 1)})}};
  inputs[0].content.environment.gpu = "one";
  inputs[1].content.environment.gpu = "other";
  EXPECT_THROW(merge_results(inputs, {}), failure);
  EXPECT_THROW(require_usable_baseline(inputs[0].content, "a", inputs[1].content.environment, false), failure);
  EXPECT_EQ(merge_results(inputs, {.any_gpu = true}).cases.size(), 1U);
}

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

}  // namespace
}  // namespace kduel
