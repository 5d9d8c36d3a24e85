// `kduel run` on host workloads: results, checking, faults and bad input.
#include "testing/sandbox.hpp"

#include <kduel/result/cliffs.hpp>

namespace kduel {
namespace {

using run = sandbox;

TEST_F(run, times_a_bundled_workload_and_writes_a_portable_result) {
  write("sweep.json", R"({"workload": "sum", "old": "in_memory", "new": "masked", "axes": {"n": [4096, 6.5e4]}})");
  const auto ran = expect(0, {"run", folder / "sweep.json", "-o", folder / "r.json"});
  EXPECT_THAT(ran.out, HasSubstr("faster"));
  EXPECT_THAT(ran.err, Not(HasSubstr("compiling")));
  const result stored = load();
  ASSERT_EQ(stored.cases.size(), 2U);
  EXPECT_TRUE(stored.complete);
  const case_result& last = stored.cases[1];
  EXPECT_EQ(last.id.title(), "sum n=65000");
  EXPECT_EQ(last.bytes, 65000U * 4 + 8);
  EXPECT_GT(last.floor_s, 0);
  EXPECT_EQ(last.sides[1].against, "in_memory");
  EXPECT_GT(last.sides[1].checked_launches, last.sides[1].samples_s.size());
  EXPECT_THAT(read("r.json"), Not(HasSubstr(top.string())));
  EXPECT_FALSE(exists("r.json.partial"));
}

TEST_F(run, treats_slower_as_information_and_keeps_prints_out_of_the_table) {
  sweep_of("faults", R"("old": "fast", "new": ["slow", "prints"], "budget": 0.2)");
  const auto ran = expect(0, {"run", "sweep.json", "-o", "r.json"});
  EXPECT_EQ(load().cases[0].sides[1].paired->verdict, verdict::slower);
  EXPECT_THAT(ran.out, Not(HasSubstr("chatter")));
  EXPECT_THAT(ran.err, HasSubstr("chatter"));
}

TEST_F(run, catches_every_kind_of_wrong_variant) {
  const std::map<std::string, std::string> faults{{"off_by_one", "out[50] is"},
                                                  {"writes_nothing", "(never written), expected"},
                                                  {"overruns", "4 bytes past the end of out"},
                                                  {"underruns", "before the start of out"},
                                                  {"overruns_scratch", "past the end of its scratch"},
                                                  {"trusts_scratch", "1 of 100 elements differ"},
                                                  {"changes_input", "changed its input in"},
                                                  {"overruns_state", "past the end of its state"},
                                                  {"copies_too_much", "past the end of out"},
                                                  {"wrong_at_first", "out[0] is"},
                                                  {"wrong_when_timed", "out[0] is"},
                                                  {"overruns_when_timed", "it wrote"},
                                                  {"changes_input_when_timed", "it changed its input"},
                                                  {"replays", "on inputs from another seed"}};
  for (const auto& [variant, message] : faults) {
    for (const char* has_reference : {"true", "false"}) {
      sweep_of("faults", fmt::format(R"("old": "right", "new": ["{}", "fast"], "axes": {{"has_reference": {}}})",
                                     variant, has_reference));
      expect(3, {"run", "sweep.json", "-o", "r.json", "--budget", "0.05"});
      const auto sides = load().cases.at(0).sides;
      EXPECT_EQ(sides[1].status, side_status::wrong) << variant;
      EXPECT_THAT(sides[1].message, HasSubstr(message));
      EXPECT_FALSE(sides[1].paired || sides[1].median_s) << variant;
      EXPECT_TRUE(sides[2].paired) << "the side after " << variant << " suffered from it";
    }
  }
}

TEST_F(run, does_not_let_two_sides_agree_by_writing_nothing) {
  sweep_of("faults", R"("old": "writes_nothing", "new": "writes_nothing", "axes": {"has_reference": false})");
  expect(3, {"gate", "sweep.json", "-o", "r.json"});
  EXPECT_EQ(load().cases[0].oracle, oracle::old_side);
  EXPECT_EQ(load().cases[0].sides[1].label, "writes_nothing@new");
}

TEST_F(run, names_a_faulting_side_and_measures_the_rest) {
  const std::map<std::string, std::pair<side_status, std::string>> faults{
      {"crashes", {side_status::error, "signal 11"}},
      {"throws", {side_status::error, "failed: cannot open data.bin"}},
      {"exits", {side_status::error, "exited with status 0"}},
      {"hangs", {side_status::timeout, "within 1 s"}},
      {"skips", {side_status::skipped, "not for two"}}};
  for (const auto& [variant, fault] : faults) {
    sweep_of("faults", fmt::format(R"("old": "right", "new": ["{}", "fast"], "axes": {{"n": [1, 2, 3]}})", variant));
    expect(4, {"run", "sweep.json", "-o", "r.json", "--timeout", "1", "--budget", "0.05"});
    const auto cases = load().cases;
    EXPECT_EQ(cases.at(1).sides[1].status, fault.first);
    EXPECT_THAT(cases[1].sides[1].message, HasSubstr(fault.second));
    EXPECT_TRUE(cases[0].sides[1].paired && cases[1].sides[2].paired && cases[2].sides[1].paired) << variant;
  }
}

TEST_F(run, is_neutral_about_a_skipped_case_unless_no_other_ran) {
  sweep_of("faults", R"("old": "right", "new": "fast", "axes": {"n": [12, 13]}, "budget": 0.05)");
  EXPECT_THAT(expect(0, {"run", "sweep.json"}).out, HasSubstr("unlucky"));
  EXPECT_THAT(expect(4, {"run", "sweep.json", "-a", "n=13"}).err, HasSubstr("no case ran"));
}

TEST_F(run, reports_a_case_too_large_for_memory_and_runs_the_rest) {
  sweep_of("features", R"("axes": {"n": [2e9, 10], "type": "f64"})");
  const auto ran =
      run_process({{"prlimit", "--as=4000000000", program, "run", "sweep.json", "-o", "r.json"}, folder, variables});
  EXPECT_EQ(ran.ending, "exited with status 4");
  EXPECT_THAT(load().cases.at(0).sides[0].message, HasSubstr("too little host memory"));
  EXPECT_TRUE(load().cases.at(1).sides[0].median_s);
}

TEST_F(run, supports_the_whole_workload_interface) {
  sweep_of("features", R"("axes": {"type": ["i32", "f64"], "word": "<b>"}, "budget": 0.05)");
  expect(0, {"run", "sweep.json", "-o", "r.json"});
  const auto notes = load().cases.at(1).sides.at(0).notes;
  EXPECT_EQ(to_string(*find_value(notes, "word")), "<b>");
  EXPECT_EQ(to_string(*find_value(notes, "bytes")), "8");
  for (const char* flaw : {"swapped_rows", "too_long", "imprecise", "not_a_number"}) {
    expect(3, {"run", "sweep.json", "--check-only", "-a", std::string("flaw=") + flaw});
  }
}

TEST_F(run, takes_inputs_from_npy_files) {
  const auto npy = [](std::string_view type, std::string_view data) {
    const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': (2,), }}\n", type);
    return fmt::format("\x93NUMPY\x01{0}{1}{0}{2}{3}", '\0', static_cast<char>(header.size()), header, data);
  };
  sweep_of("features", R"("axes": {"n": 2}, "inputs": {"values": "v.npy"})");
  EXPECT_THAT(expect(2, {"run", "sweep.json"}).err, HasSubstr("v.npy: cannot read it"));
  write("v.npy", npy("<i4", std::string_view("\x07\0\0\0\x09\0\0\0", 8)));
  expect(0, {"run", "sweep.json", "--check-only", "-o", "r.json"});
  EXPECT_EQ(to_string(*find_value(load().cases.at(0).sides.at(0).notes, "first")), "7");
  EXPECT_THAT(expect(2, {"run", "sweep.json", "-a", "n=3"}).err, HasSubstr("holds 2 i32, but"));
  write("v.npy", npy("<f4", "12345678"));
  EXPECT_THAT(expect(2, {"run", "sweep.json"}).err, HasSubstr("holds 2 f32, but"));
}

TEST_F(run, refuses_a_bad_sweep_with_its_place_and_the_nearest_name) {
  const std::map<std::string, std::string> mistakes{
      {R"("old": "rihgt")", R"(sweep.json:2:8: host_faults.so: unknown variant "rihgt"; did you mean "right"?)"},
      {R"("axes": {"m": 1})", R"(sweep.json:2:10: unknown axis "m"; did you mean "n"?)"},
      {R"("axes": {"n": [1, 2.5]})", R"(sweep.json:2:19: axis "n" takes a whole number)"},
      {R"("axes": {"n": 3e9})", "must be at most 2147483647"},
      {R"("axes": {"n": [1, 14]})", "n may not be 14"},
      {R"("treshold": "2%")", R"(did you mean "threshold"?)"},
      {R"("inputs": {"ni": "x.npy"})", R"(did you mean "in"?)"}};
  for (const auto& [members, message] : mistakes) {
    sweep_of("faults", members);
    const auto ran = expect(2, {"run", "sweep.json", "-o", "r.json"});
    EXPECT_THAT(ran.err, HasSubstr(message));
    EXPECT_FALSE(exists("r.json") || exists("r.json.partial") || !ran.out.empty());
  }
  write("sweep.json", R"({"workload": "summ"})");
  EXPECT_THAT(expect(2, {"run", "sweep.json"}).err, HasSubstr(R"(did you mean "sum"?)"));
}

TEST_F(run, refuses_bad_arguments) {
  sweep_of("faults", R"("old": "right", "new": "fast")");
  for (const strings& extra : std::vector<strings>{{"--threshold", "2"},
                                                   {"--shard", "0/2"},
                                                   {"--budget", "-1"},
                                                   {"-a", "q=1"},
                                                   {"-a", "n"},
                                                   {"--format", "pdf"},
                                                   {"-o", "absent/r.json"},
                                                   {"--old", ""},
                                                   {"-o", "sweep.json"},
                                                   {"--resume"},
                                                   {"--no-such-option"}}) {
    strings arguments{"run", "sweep.json"};
    arguments.insert(arguments.end(), extra.begin(), extra.end());
    EXPECT_EQ(expect(2, arguments).out, "");
  }
  EXPECT_THAT(expect(2, {"rnu"}).err, HasSubstr(R"(did you mean "run"?)"));
  EXPECT_THAT(expect(0, {"--help"}).out, HasSubstr("Examples"));
  EXPECT_THAT(expect(0, {"--version"}).out, HasSubstr("kduel "));
}

TEST_F(run, exits_4_for_a_gpu_sweep_with_no_gpu_but_can_still_list_it) {
  variables.emplace_back("CUDA_VISIBLE_DEVICES=-1");
  write("sweep.json", R"({"workload": "total", "old": "one_each"})");
  EXPECT_THAT(expect(4, {"run", "sweep.json"}).err, HasSubstr("no GPU"));
  EXPECT_EQ(expect(0, {"run", "sweep.json", "--dry-run"}).out, "total n=1048576: one_each (old), sixteen_each\n");
  EXPECT_THAT(expect(0, {"list"}).out, HasSubstr("variants: one_each, sixteen_each"));
}

TEST_F(run, launches_each_side_once_for_a_profiler) {
  sweep_of("faults", R"("new": "prints")");
  const auto ran = expect(0, {"run", "sweep.json", "--profile"});
  EXPECT_EQ(std::ranges::count(split(ran.err, '\n'), "chatter"), 1);
}

TEST_F(run, finds_a_planted_cliff) {
  sweep_of("faults", R"("new": "cliff_after_700", "axes": {"n": [300, 2000]}, "budget": 0.1)");
  expect(0, {"run", "sweep.json", "--find-cliff", "n", "-o", "r.json"});
  const auto cases = load().cases;
  strings exact;
  for (const auto& found : find_cliffs(cases)) {
    if (found.exact) { exact.push_back(to_string(cases[found.after].id.axes.front().second)); }
  }
  EXPECT_EQ(exact, strings{"701"});
}

}  // namespace
}  // namespace kduel
