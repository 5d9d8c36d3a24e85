#include <kduel/base/json.hpp>
#include <kduel/base/mutate.hpp>
#include <kduel/judge/judge.hpp>
#include <kduel/result/sample_cases.hpp>

namespace kduel::sample {
namespace {

std::string test_data(const char* name) {
  return read_file(fs::path(KDUEL_SOURCE_DIR "/src/kduel/result/testdata") / name);
}

void expect_within(const json& part, const json& whole, const std::string& place) {
  if (part.is_object()) {
    for (const auto& member : part.items()) {
      if (member.key() == "version") { continue; }
      const std::string name = member.key() == "limits_passed" ? "limits_exceeded" : member.key();
      ASSERT_TRUE(whole.contains(name)) << place << name;
      expect_within(member.value(), whole[name], place);
    }
  } else if (part.is_array() && !part.empty() && part[0].is_object()) {
    ASSERT_EQ(part.size(), whole.size()) << place;
    for (std::size_t i = 0; i < part.size(); ++i) { expect_within(part[i], whole[i], place); }
  } else {
    ASSERT_TRUE(part == whole) << place << dump(part);
  }
}

// Every later release must read these files, and every one in results/, with nothing lost.
TEST(result_file, keeps_all_of_version_1) {
  const std::string text = test_data("version1.json");
  const result old = loaded(text);
  expect_within(parse_json(text), parse_json(serialize(old)), "version1.json: ");
  EXPECT_EQ(old.builds.at(0).sides.at(0).limits_exceeded, strings{"l"});
  std::vector<exit_code> codes;
  for (const auto& found : judge(loaded(serialize(old))).problems) { codes.push_back(found.code); }
  EXPECT_EQ(codes, (std::vector{exit_code::wrong, exit_code::regression, exit_code::regression}));
}

TEST(result_file, keeps_all_of_version_2) {
  const std::string text = test_data("version2.json");
  EXPECT_EQ(serialize(loaded(text)), text);
}

TEST(result_file, reads_the_published_results) {
  for (const fs::path& file : fs::directory_iterator(KDUEL_SOURCE_DIR "/results")) {
    const result stored = load_result(file);
    expect_within(parse_json(read_file(file)), parse_json(serialize(stored)), file.string() + ": ");
    EXPECT_EQ(judge(stored).code, file.filename() == "cub_faults.json" ? exit_code::wrong : exit_code::fine) << file;
  }
}

TEST(result_file, makes_members_of_what_version_1_left_unsaid) {
  const result old = loaded(R"({"format": "kduel-result", "version": 1, "complete": false,
      "notices": ["missing shards: 2, 5 of 8", "another"],
      "cases": [{"workload": "w", "oracle": "old_side", "sides": [{"label": "v", "status": "ok", "median_s": 1},
                 {"label": "u", "status": "skipped", "presence": "removed"}]}]})");
  EXPECT_EQ(old.gaps.value_or(shard_gaps{}).text(), "missing shards: 2, 5 of 8");
  EXPECT_EQ(old.notices, strings{"another"});
  EXPECT_TRUE(old.waivers.removed);
  EXPECT_TRUE(old.cases.at(0).launches_uncounted);
  EXPECT_TRUE(old.cases[0].sides[0].unchecked);
}

TEST(result_file, needs_only_the_essential_members_and_refuses_a_later_version) {
  const result least = loaded(R"({"format": "kduel-result", "version": 2, "complete": true,
      "cases": [{"workload": "w", "sides": [{"label": "v", "status": "ok", "samples_s": [1, 2, 9]}]}]})");
  EXPECT_EQ(least.cases.at(0).sides.at(0).median_s, 2);
  EXPECT_THAT(refusal_of([] { loaded(R"({"format": "kduel-result", "cases": [7], "version": 3})"); }),
              HasSubstr("upgrade kduel"));
}

TEST(result_file, is_refused_if_damaged_or_else_can_be_written_and_read_again) {
  const std::array texts{test_data("version1.json"), test_data("version2.json")};
  int accepted = 0;
  for (int round = 0; round < 400; ++round) {
    const std::string text = mutated(texts[round % 2], "0123456789e-", rng(1, round));
    result read;
    const std::string refusal = refusal_of([&] { read = loaded(text); });
    ASSERT_NE(refusal, "other exit") << text;
    if (refusal != "accepted") { continue; }
    ++accepted;
    ASSERT_EQ(judge(loaded(serialize(read))).code, judge(read).code) << text;
  }
  EXPECT_GT(accepted, 20);
}

TEST(result_file, has_no_limit_on_its_size_and_is_refused_early_if_it_is_none) {
  const fs::path path = fs::temp_directory_path() / unique_id();
  std::ofstream(path) << "no JSON";
  fs::resize_file(path, 2 * largest_file);
  EXPECT_THAT(refusal_of([&] { load_result(path); }), HasSubstr("line 1, column 2"));
  fs::remove(path);
  EXPECT_THAT(refusal_of([] { load_result("/dev/zero"); }), HasSubstr("line 1, column 1"));
}

TEST(result_file, holds_no_absolute_path) {
  const std::string path = "/home/someone/private/x.bin";
  result whole = run_of({timed(1, 1)});
  whole.command = "kduel run -a file=" + path;
  whole.notices = {path};
  whole.selection["file"] = {path};
  whole.differences = {{path, path, {path}}};
  whole.builds = {{.name = path, .sides = {{.remarks = {path}}}}};
  case_result& one = whole.cases[0];
  one.id.axes = {{"file", path}};
  one.sides = {{.label = path, .message = "9 GB/s from " + path, .notes = {{path, path}}},
               {.label = "/home/someone/other/x.bin", .against = path}};
  for (const std::string& text : {serialize(whole), journal_header(whole) + journal_entry(0, one)}) {
    EXPECT_THAT(text, testing::Not(HasSubstr("someone")));
    const case_result read = loaded(text).cases.at(0);
    EXPECT_EQ(read.sides[0].message, "9 GB/s from x.bin");
    EXPECT_EQ(read.find_side(read.sides[1].against), read.sides.data());
  }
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

}  // namespace
}  // namespace kduel::sample
