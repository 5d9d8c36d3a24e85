// `kduel tune` on host code. Candidates are far apart, since how close ones are told apart is tested in simulation.
#include "testing/python_project.hpp"

#include <kduel/judge/judge.hpp>

namespace kduel {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

class tuning : public sandbox {
 protected:
  /// The variant "v" is fastest where `step` is `n`. A negative step is faster still, but has a fault.
  tuning() {
    write("w.cpp", R"(#include <kduel/workload.hpp>
#include <chrono>
#include <cstdlib>
#ifndef TILE
#define TILE 1
#endif
static_assert(TILE != 3, "no such tile");
static void work(int units) {
  const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(100 * units);
  while (std::chrono::steady_clock::now() < until) {}
}
static void describe(kduel::problem& p, int n, int step, bool checked) {
  if (step == -4) { kduel::refuse("too odd a step"); }
  const auto out = p.output<int>("out", step == -5 ? 2 : 1);
  if (checked) { p.reference([=](kduel::host h) { h[out][0] = n; }); }
  p.variant("slow", [=](kduel::host h) { work(12); h[out][0] = n; });
  p.variant("v", [=](kduel::host h) {
    static int launches = 0;
    if (step == -2) { std::abort(); }
    if (step > 0) { work(TILE * (1 + 2 * std::abs(step - n))); }
    h[out][0] = n + (step == -1 || (step == -3 && ++launches % 150 == 0));
  });
}
static const kduel::workload registration{"w", describe, kduel::axis{"n", {1}}, kduel::axis{"step", {1}},
                                          kduel::axis{"checked", {true}}};
)");
  }

  /// The choice of each case.
  strings tune(int code, std::string_view members, strings options = {}) {
    write("sweep.json", fmt::format(R"({{"source": "w.cpp", {}}})", members));
    options.insert(options.begin(), {"tune", "sweep.json", "-o", "r.json", "--soak", "200"});
    fs::remove(folder / "r.json");
    last = expect(code, options);
    strings choices;
    for (const auto& best : exists("r.json") ? load().best : std::vector<tuned_case>{}) {
      choices.push_back(to_string(best.choice));
    }
    return choices;
  }

  finished last;
};

TEST_F(tuning, chooses_for_each_case_and_names_why_it_dropped_the_rest) {
  EXPECT_THAT(
      tune(0, R"("new": "v", "axes": {"n": [5, 2], "step": [-2, -1, 7, 6, -4, -3, 5, 4, 3, 2, 1]}, "tune": ["step"])"),
      ElementsAre("step=5", "step=2"));
  EXPECT_EQ(to_string(load().best.back().id.axes), "n=2 checked=true");
  EXPECT_THAT(load().best.back().ties, IsEmpty());
  EXPECT_EQ(load().cases.size(), 22);
  for (const char* format : {"table", "md", "html"}) {
    EXPECT_THAT(
        expect(0, {"report", "r.json", "--format", format}).out,
        AllOf(HasSubstr("Best"), HasSubstr("dropped as wrong"), HasSubstr("too odd a step"), HasSubstr("Aborted")));
  }
  EXPECT_THAT(expect(0, {"report", "r.json", "--format", "csv"}).out, HasSubstr("best\r\n"));
  EXPECT_THAT(expect(0, {"report", "r.json", "--format", "junit"}).out,
              AllOf(HasSubstr("v with step=5"), HasSubstr("failures=\"0\"")));

  result spoiled = load();
  spoiled.best.front().choice = {{"step", std::int64_t{-1}}};
  EXPECT_NE(judge(spoiled).code, exit_code::fine);
}

TEST_F(tuning, takes_macros_and_ordinary_axes_together) {
  EXPECT_THAT(tune(0, R"("defines": {"TILE": [3, 4, 1]}, "axes": {"step": [2, 1]}, "tune": ["TILE", "step"])"),
              ElementsAre("step=1 TILE=1"));
  EXPECT_EQ(load().best.front().side, "v");
  EXPECT_THAT(last.out, HasSubstr("no such tile"));
  EXPECT_THAT(tune(4, R"("defines": {"TILE": [3]}, "tune": "TILE")"), IsEmpty());
  EXPECT_THAT(last.err, HasSubstr("no such tile"));
}

TEST_F(tuning, lists_ties) {
  tune(0, R"("new": "v", "axes": {"n": 5, "step": [4, 6, 25]}, "tune": "step", "threshold": "50%")");
  const tuned_case best = load().best.at(0);
  ASSERT_EQ(best.ties.size(), 1);
  EXPECT_THAT((strings{to_string(best.choice), to_string(best.ties.front())}),
              ::testing::UnorderedElementsAre("step=4", "step=6"));
}

TEST_F(tuning, fails_if_a_case_has_no_right_candidate) {
  EXPECT_THAT(tune(3, R"("new": "v", "cases": [{"step": [-1, -2]}, {"n": 2}], "tune": "step")"),
              ElementsAre("", "step=1"));
  EXPECT_THAT(last.err, HasSubstr("n=1 checked=true: no candidate is right"));
}

TEST_F(tuning, takes_the_answer_from_the_old_side_or_the_first_candidate_that_runs) {
  const std::string rest = R"("new": "v", "axes": {"checked": false}, "tune": "step")";
  EXPECT_THAT(tune(0, R"("old": "slow", )" + rest, {"-a", "step=-1,2,1"}), ElementsAre("step=1"));
  EXPECT_THAT(tune(0, rest, {"-a", "step=-2,2,-1,1"}), ElementsAre("step=1"));
  tune(4, rest, {"-a", "step=-1,2,1"});
  EXPECT_THAT(last.err, HasSubstr("unchecked"));
}

TEST_F(tuning, refuses_what_it_cannot_tune) {
  for (const auto& [members, cause] : {std::pair{R"("new": "v")", "name the axes"},
                                       {R"("tune": "stepp")", "did you mean \"step\""},
                                       {R"("tune": "step", "new": "u")", "unknown variant"},
                                       {R"("tune": "step", "axes": {"step": [1, -5]})", "must not change"}}) {
    tune(2, members);
    EXPECT_THAT(last.err, HasSubstr(cause));
  }
}

class tuning_python : public python_project {
 protected:
  void SetUp() override { need_python("import numpy"); }
};

TEST_F(tuning_python, chooses_an_axis_of_a_numpy_workload_with_few_interpreters) {
  write("bench.py", R"py(import kduel, numpy as np
open("imports.txt", "a").write(".")
w = kduel.Workload("total", n=[20000], chunk=[1])
w.inputs(lambda n: np.random.randint(1, 9, n))
@w.reference
def whole(x): return x.sum(keepdims=True)
@w.variant
def in_chunks(x, *, chunk):
    if chunk == 500: raise ValueError("no such chunk")
    return np.array([sum(x[i * chunk:(i + 1) * chunk].sum() for i in range(len(x) // chunk))])
)py");
  write("sweep.json", R"({"source": "bench.py", "tune": ["chunk"], "axes": {"chunk":
    [16, 20, 25, 32, 40, 50, 80, 100, 125, 160, 200, 250, 400, 500, 625, 800, 1000, 1250, 2000, 10000, 30000]}})");
  const finished ran = expect(0, {"tune", "sweep.json", "-o", "r.json"});
  EXPECT_EQ(to_string(load().best.at(0).choice), "chunk=10000");
  EXPECT_THAT(ran.out, AllOf(HasSubstr("no such chunk"), HasSubstr("dropped as wrong")));
  EXPECT_LT(read("imports.txt").size(), 18);
}

}  // namespace
}  // namespace kduel
