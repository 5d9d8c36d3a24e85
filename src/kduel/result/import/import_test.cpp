#include <kduel/judge/judge.hpp>
#include <kduel/result/file.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <fstream>
#include <random>

namespace kduel {
namespace {
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view nvbench_file = R"({
"meta": {"argv": ["/home/someone/bench"], "version": {"json": {"major": 1, "minor": 0, "patch": 0}}},
"devices": [{"id": 0, "name": "Card A"}, {"id": 1, "name": "Card B"}, {"id": 2, "name": "Idle card"}],
"benchmarks": [
 {"name": "copy", "axes": [{"name": "N", "flags": "pow2"}], "states": [
  {"device": 0, "is_skipped": false,
   "axis_values": [{"name": "T", "type": "string", "value": "U8"}, {"name": "N", "type": "int64", "value": "65536"},
                   {"name": "Wait", "type": "float64", "value": "0.0010000000000000002"}],
   "summaries": [{"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "value": "3e-06"}]},
                 {"tag": "nv/cold/time/gpu/median", "data": [{"name": "value", "value": "2e-06"}]},
                 {"tag": "nv/json/bin:nv/cold/sample_times", "data": [{"name": "filename", "value": "../0.bin"}]}]}]},
 {"name": "plain", "axes": null, "states": [
  {"device": 1, "axis_values": null, "summaries": [{"tag": "nv/cold/time/cpu/mean", "data": [{"name": "value", "value": "9"}]},
                                                   {"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "value": "0.5"}]}]},
  {"device": 1, "summaries": [{"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "value": "nan"}]}]},
  {"device": 1, "summaries": null, "is_skipped": true, "skip_reason": "Too narrow."},
  {"device": 1, "summaries": null, "is_skipped": true, "skip_reason": "Unexpected error: /home/someone/a.cu:7: no memory"},
  {"device": 1, "summaries": null, "is_skipped": false}]}]})";

constexpr std::string_view benchmark_rows = R"(
{"name": "a/8", "run_name": "a/8", "run_type": "iteration", "real_time": 1, "cpu_time": 7, "time_unit": "us", "x": NaN},
{"name": "b", "run_name": "b", "run_type": "iteration", "real_time": 2, "time_unit": "ms", "x": -Infinity},
{"name": "a/8", "run_name": "a/8", "run_type": "iteration", "real_time": 9, "time_unit": "us", "x": Infinity},
{"name": "a/8", "run_name": "a/8", "run_type": "iteration", "real_time": 2, "time_unit": "us"},
{"name": "a/8_mean", "run_name": "a/8", "run_type": "aggregate", "aggregate_name": "mean", "real_time": 4},
{"name": "a_BigO", "run_name": "a", "run_type": "aggregate", "aggregate_name": "BigO", "big_o": "N"},
{"name": "a_RMS", "run_name": "a", "run_type": "aggregate", "aggregate_name": "RMS", "rms": 0.1},
{"name": "is: NaN", "real_time": 3, "time_unit": "s"})";

std::string benchmark_file(std::string_view rows) {
  return fmt::format(
      R"({{"context": {{"host_name": "secret", "executable": "/secret/a", "num_cpus": 4}}, "benchmarks": [{}]}})",
      rows);
}

class importer : public testing::Test {
 protected:
  void SetUp() override { fs::create_directories(folder); }
  void TearDown() override { fs::remove_all(folder); }

  result load(std::string_view text) {
    std::ofstream(folder / "run.json") << text;  // replace_file would wait for the disk each time
    return load_result(folder / "run.json");
  }

  /// "title: time" or "title: status" for each case.
  strings outline(std::string_view text) {
    strings lines;
    for (const auto& one : load(text).cases) {
      const side_result& side = one.sides.at(0);
      lines.push_back(one.id.title() + ": " +
                      (side.median_s ? fmt::to_string(*side.median_s) : std::string(name_of(side.status))));
    }
    return lines;
  }

  std::string refusal(std::string_view text) {
    try {
      load(text);
    } catch (const failure& problem) { return problem.code() == exit_code::bad_input ? problem.what() : ""; }
    return "";
  }

  fs::path folder = fs::temp_directory_path() / ("kduel-import-" + unique_id());
};

TEST_F(importer, reads_every_nvbench_state_under_its_own_name) {
  EXPECT_THAT(outline(nvbench_file),
              ElementsAre("copy Device=0 T=U8 N=2^16 Wait=0.001: 2e-06", "plain Device=1: 0.5", "plain Device=1: error",
                          "plain Device=1: skipped", "plain Device=1: error", "plain Device=1: error"));
  const result whole = load(nvbench_file);
  EXPECT_EQ(whole.environment.gpu, "Card A, Card B");
  EXPECT_THAT(serialize(whole), HasSubstr("Unexpected error: a.cu:7: no memory"));
  EXPECT_EQ(judge(whole).problems.size(), 3);
}

TEST_F(importer, keeps_nvbenchs_ways_of_timing_apart) {
  constexpr std::string_view text = R"({"meta": {"version": {"json": {"major": 1}}},
    "devices": [{"id": 0, "name": "Card"}], "benchmarks": [{"name": "a", "states": [
      {"name": "", "device": 32767, "summaries": [
        {"tag": "nv/cpu_only/sample_size", "data": [{"name": "value", "value": "50"}]},
        {"tag": "nv/cpu_only/time/cpu/stdev/relative", "data": [{"name": "value", "value": "0.25"}]},
        {"tag": "nv/cpu_only/time/cpu/mean", "data": [{"name": "value", "value": "2"}]}]},
      {"name": "", "device": 21845, "is_skipped": true},
      {"name": "Device=0", "device": 0, "summaries": [
        {"tag": "nv/batch/time/gpu/mean", "data": [{"name": "value", "value": "3"}]}]}]}]})";
  EXPECT_THAT(outline(text), ElementsAre("a: 2", "a: skipped", "a Device=0 cache=warm: 3"));
  const side_result side = load(text).cases[0].sides[0];
  EXPECT_TRUE(side.time_is_mean);
  EXPECT_EQ(std::pair(side.stated->deviation_s, side.stated->count), std::pair(0.5, std::size_t{50}));
}

TEST_F(importer, is_not_misled_by_the_names_of_counters_or_benchmarks) {
  EXPECT_THAT(outline(benchmark_file(R"(
      {"name": "a", "real_time": 1, "rms": 7, "big_o": 7, "real_time": 7},
      {"name": "b", "family_index": 1, "real_time": 2}, {"name": "b", "family_index": 2, "real_time": 3},
      {"name": "b", "family_index": 2, "per_family_instance_index": 1, "real_time": 4},
      {"name": "c", "repetition_index": 0, "real_time": 5}, {"name": "c", "repetition_index": 1, "real_time": 5},
      {"name": "c", "repetition_index": 0, "real_time": 8})")),
              ElementsAre("a: 1e-09", "b: 2e-09", "b: 3e-09", "b: 4e-09", "c: 5e-09", "c: 8e-09"));
}

TEST_F(importer, reads_nvbench_samples_only_from_the_files_own_folder) {
  const std::string samples("\0\0\0\x3f\0\0\x80\x3f", 8);
  const auto loaded = [&] { return load(nvbench_file).cases[0].sides[0].samples_s; };
  const fs::path own = folder / "run.json-bin" / "0.bin";
  fs::create_directory(own.parent_path());
  replace_file(folder / "0.bin", samples);
  EXPECT_THAT(loaded(), ElementsAre());
  fs::create_symlink(folder / "0.bin", own);
  EXPECT_THAT(loaded(), ElementsAre());
  fs::remove(own);
  replace_file(own, samples);
  EXPECT_THAT(loaded(), ElementsAre(0.5, 1.0));
}

TEST_F(importer, takes_the_median_of_google_benchmark_repetitions) {
  const std::string text = "\xef\xbb\xbf" + benchmark_file(benchmark_rows);
  EXPECT_THAT(outline(text), ElementsAre("a/8: 2e-06", "b: 0.002", "is: NaN: 3"));
  EXPECT_EQ(serialize(load(text)).find("secret"), std::string::npos);
}

TEST_F(importer, falls_back_on_aggregates_and_knows_them_in_old_files) {
  EXPECT_THAT(outline(benchmark_file(R"(
      {"name": "a_mean", "run_name": "a", "run_type": "aggregate", "aggregate_name": "mean", "real_time": 5},
      {"name": "a_median", "run_name": "a", "run_type": "aggregate", "aggregate_name": "median", "real_time": 4},
      {"name": "a_cv", "run_name": "a", "run_type": "aggregate", "aggregate_name": "cv", "real_time": NaN},
      {"name": "b_mean", "real_time": 2}, {"name": "b_stddev", "real_time": 0}, {"name": "rolling_mean", "real_time": 1})")),
              ElementsAre("a: 4e-09", "b: 2e-09", "rolling_mean: 1e-09"));
}

TEST_F(importer, gives_no_time_to_a_benchmark_that_failed_or_skipped) {
  EXPECT_THAT(outline(benchmark_file(R"(
      {"name": "a", "error_occurred": true, "error_message": "no", "real_time": 5}, {"name": "a", "real_time": 5},
      {"name": "b", "skipped": true, "skip_message": "no GPU", "real_time": 0},
      {"name": "c", "real_time": 0}, {"name": "d", "real_time": Infinity}, {"name": "e", "real_time": -1})")),
              ElementsAre("a: error", "b: skipped", "c: error", "d: error", "e: error"));
}

TEST_F(importer, says_why_it_refuses_a_file) {
  for (const char* text : {"{}", "[1]", "7", "", "name,time", R"({"benchmarks": []})"}) {
    EXPECT_THAT(refusal(text), HasSubstr("NVBench JSON and Google Benchmark JSON")) << text;
  }
  EXPECT_THAT(refusal("{\n\"a\": NaN, ?}"), HasSubstr("line 2, column 11"));
  EXPECT_THAT(refusal("\xff\xfe{"), HasSubstr("UTF-16"));
  EXPECT_THAT(refusal(benchmark_file(R"({"name": "a", "time_unit": "min"})")), HasSubstr("time unit \"min\""));
  EXPECT_THAT(refusal(benchmark_file("{}")), HasSubstr("no name"));
  EXPECT_THAT(refusal(R"({"context": {}, "benchmarks": 1})"), HasSubstr("not a list"));
  EXPECT_THAT(refusal(R"({"meta": {"version": {"json": {"major": 2}}}, "benchmarks": []})"), HasSubstr("version 1"));
}

TEST_F(importer, refuses_a_mutated_file_or_keeps_its_times_sound) {
  const strings values{"null", "NaN", "-1",     "0",    "1e308",     "true",
                       "[]",   "{}",  "[null]", "\"\"", "\"1e999\"", "\"_mean\""};
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 600; ++round) {
    std::string text = round % 2 == 0 ? std::string(nvbench_file) : benchmark_file(benchmark_rows);
    // Giving a member a new value, and its old one a new name, keeps the syntax whole.
    const std::size_t at = std::min(text.find("\": ", random() % text.size()), text.size() - 3);
    text.insert(at + 3, values[random() % values.size()] + ", \"was\": ");
    if (round % 5 == 0) { text[random() % text.size()] = static_cast<char>(random()); }
    try {
      for (const auto& one : load(text).cases) {
        const side_result& side = one.sides.at(0);
        ASSERT_EQ(side.status == side_status::ok, side.median_s > 0.0 && std::isfinite(*side.median_s)) << text;
      }
      ++accepted;
    } catch (const failure& problem) { ASSERT_EQ(problem.code(), exit_code::bad_input); }
  }
  EXPECT_GT(accepted, 300);
}

}  // namespace
}  // namespace kduel
