// `kduel explain` as a user runs it. Counters need a GPU, and explain_gpu_test.cpp has those tests.
#include "testing/sandbox.hpp"

namespace kduel {
namespace {

class explaining : public sandbox {
 protected:
  explaining() { write("r.json", read_file(source_folder() / "src/kduel/explain/testdata/planted.json")); }

  /// On one line, since a terminal report breaks its lines anywhere.
  std::string told(int code, strings arguments) const {
    arguments.insert(arguments.begin(), "explain");
    strings words = split(join(split(expect(code, arguments).out, '\n'), " "), ' ');
    std::erase(words, "");
    return join(words, " ");
  }
};

TEST_F(explaining, a_result_without_its_sweep_gives_the_breakdown_and_says_how_to_get_the_rest) {
  EXPECT_THAT(told(0, {"r.json"}), AllOf(HasSubstr("contended_atomics is 29 times as slow as clean, in add_up"),
                                         HasSubstr("kduel explain SWEEP RESULT"), Not(HasSubstr("Likely"))));
  EXPECT_THAT(told(0, {"r.json", "--side", "extra_copy"}),
              AllOf(HasSubstr("an extra copy"), Not(HasSubstr("No counters"))));
  expect(0, {"explain", "r.json", "--format", "html", "-o", "why.html"});
  EXPECT_THAT(read("why.html"), HasSubstr("add_up&lt;"));
}

TEST_F(explaining, a_result_finds_its_sweep_and_takes_nothing_dangerous_from_its_command) {
  std::string text = read("r.json");
  const std::string command = "kduel run configs/planted.json -o planted.json";
  write("r.json", text.replace(text.find(command), command.size(), R"(kduel run 'it'\\''s mine.json' -o kept.txt)"));
  write("it's mine.json", R"({"workload": "sum", "old": "in_memory"})");
  write("kept.txt", "mine");
  EXPECT_THAT(told(0, {"r.json"}), HasSubstr("the sweep no longer has this case"));
  EXPECT_EQ(read("kept.txt"), "mine");
}

TEST_F(explaining, host_code_has_a_verdict_and_no_kernel) {
  sweep_of("faults", R"("old": "right", "new": ["slow", "off_by_one"])");
  EXPECT_THAT(told(0, {"sweep.json", "--side", "slow"}), HasSubstr("cannot say where"));
  EXPECT_THAT(told(3, {"sweep.json"}), HasSubstr("off_by_one"));
  expect(3, {"explain", "sweep.json", "--side", "off_by_one"});
  EXPECT_THAT(expect(2, {"explain", "sweep.json", "--side", "slwo"}).err, HasSubstr("did you mean \"slow\""));
}

TEST_F(explaining, a_source_compares_its_variants_with_the_first_as_run_does) {
  expect(0, {"init", "mine", "--host"});
  EXPECT_THAT(told(0, {"mine.cpp", "--budget", "0.1"}), AllOf(HasSubstr("masked"), HasSubstr("in_memory")));
}

TEST_F(explaining, refuses_what_it_cannot_do_before_it_runs_anything) {
  sweep_of("faults", R"("new": "right")");
  EXPECT_THAT(expect(2, {"explain", "sweep.json"}).err, HasSubstr("something to compare with"));
  EXPECT_THAT(expect(2, {"explain", "r.json", "--format", "csv"}).err, HasSubstr("use table, md or html"));
  EXPECT_THAT(expect(2, {"explain", "r.json", "--ncu-report", "mine.cu"}).err, HasSubstr(".ncu-rep"));
  EXPECT_THAT(expect(2, {"explain", "r.json", "-a", "width=1"}).err, HasSubstr("no comparison"));
  expect(2, {"explain", "r.json", "r.json"});
  expect(2, {"explain", "r.json", "-o", "r.json"});
  expect(2, {"explain", "absent.json"});
}

}  // namespace
}  // namespace kduel
