// Gates on a real Google Benchmark program. It states its own times, so that a busy machine cannot change a verdict.
#include "testing/suite_project.hpp"

namespace kduel {
namespace {

using ::testing::AllOf;

class suites : public suite_project {
 protected:
  suites() {
    write("bench.cpp", R"(#include <benchmark/benchmark.h>
#include <unistd.h>
#include <cstdio>
#include <fstream>
#include <random>
static int started = 0;
int main(int count, char** words) {
  std::puts("A banner, which is no benchmark");
  std::ifstream plan("plan.txt");
  for (std::string name, what; plan >> name >> what;) {
    benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& state) {
      if (what == "crash" || (what == "spoiled" && started > 0)) { std::abort(); }
      if (what == "spoils") { ++started; }
      if (what == "quit") { std::exit(0); }
      if (what == "hang" || (what == "stuck" && started > 0)) { sleep(20); }
      if (what == "error") { state.SkipWithError("no data"); }
      const double noise = 1 + std::random_device()() % 100 * 1e-4;
      for (auto _ : state) { state.SetIterationTime((100 + std::atof(what.c_str())) * 1e-6 * noise); }
    })->UseManualTime();
  }
  benchmark::Initialize(&count, words);
  benchmark::RunSpecifiedBenchmarks();
})");
    write("make", "mkdir -p out && c++ bench.cpp -o out/bench -lbenchmark -pthread");
    write(".gitignore", "out\n");
    write("sweep.json",
          R"({"suite": {"format": "google_benchmark", "command": ["out/bench"]}, "prepare": ["sh", "make"]})");
    write("plan.txt", "copy<int[2]>(a+b) 0 sort 0 twin 0 twin 50");
    commit();
  }
};

TEST_F(suites, pass_unchanged_and_fail_by_name_when_one_benchmark_is_slower_or_gone) {
  EXPECT_EQ(gate(0, read("plan.txt")), "same same same same");
  EXPECT_THAT(last.out, HasSubstr("not checked by kduel"));
  EXPECT_FALSE(exists("out"));

  EXPECT_EQ(gate(1, "copy<int[2]>(a+b) 5 sort 0 twin 0 twin 20 fresh 0"), "slower same same faster added");
  EXPECT_THAT(last.err, HasSubstr("copy<int[2]>(a+b)/manual_time"));
  EXPECT_EQ(gate(0, read("plan.txt"), {"-a", "workload=s*"}), "same");

  EXPECT_EQ(gate(4, "copy<int[2]>(a+b) 0 twin 0"), "same same removed removed");
  gate(0, read("plan.txt"), {"--allow-removed"});
}

TEST_F(suites, lay_a_crash_or_a_hang_to_its_benchmark_and_go_on) {
  EXPECT_EQ(gate(4, "copy<int[2]>(a+b) crash sort 0 twin 0 twin quit late hang broken error", {"--timeout", "2"}),
            "error same error error added added");
  EXPECT_EQ(checked().cases.at(4).sides.back().status, side_status::timeout);
  EXPECT_EQ(checked().cases.at(5).sides.back().message, "no data");

  gate(4, "copy<int[2]>(a+b) spoils sort 0 twin 0 twin spoiled");
  EXPECT_THAT(last.err, HasSubstr("none of which failed apart"));
  gate(4, "copy<int[2]>(a+b) spoils sort 0 twin 0 twin stuck", {"--timeout", "2"});
  EXPECT_THAT(last.err, AllOf(HasSubstr("did not finish"), HasSubstr("none of which failed apart")));
}

TEST_F(suites, are_not_measured_if_the_old_revisions_sweep_cannot_be_read) {
  const std::string sweep = read("sweep.json");
  write("sweep.json", "{ broken");
  commit();
  write("sweep.json", sweep);
  EXPECT_THAT(expect(4, {"gate", "sweep.json", "--old", "main"}).err,
              AllOf(HasSubstr("cannot be read in"), Not(HasSubstr("stood in"))));
}

TEST_F(suites, are_refused_where_they_could_not_be_judged) {
  EXPECT_THAT(expect(2, {"gate", "sweep.json"}).err, HasSubstr("needs --old"));
  EXPECT_THAT(expect(2, {"gate", "sweep.json", "--old", "main", "--check-only"}).err, HasSubstr("cannot take"));
  EXPECT_THAT(expect(2, {"list", "sweep.json"}).err, HasSubstr("only by run and gate"));
  write("sweep.json", R"({"suite": {"format": "google_benchmark", "command": ["out/bench"]}, "axes": {"n": 1}})");
  EXPECT_THAT(expect(2, {"gate", "sweep.json", "--old", "main"}).err, HasSubstr("axes"));

  write("sweep.json", R"({"suite": {"format": "google_benchmark", "command": ["out/bench"]}})");
  write("out/bench", "built by hand, and so in no revision");
  commit();
  EXPECT_THAT(expect(2, {"gate", "sweep.json", "--old", "main"}).err,
              AllOf(HasSubstr("out/bench"), HasSubstr("does not exist")));
}

}  // namespace
}  // namespace kduel
