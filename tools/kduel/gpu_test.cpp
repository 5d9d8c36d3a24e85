// What only a GPU can show: streams, device faults, and taking turns.
#include "testing/sandbox.hpp"

#include <future>
#include <span>

namespace kduel {
namespace {

class on_gpu : public sandbox {
 protected:
  void SetUp() override {
    static const bool none = expect(0, {"list"}).out.find("devices: none") != std::string::npos;
    if (none) { GTEST_SKIP() << "no GPU"; }
  }

  std::vector<case_result> measure(int code, std::string_view members) {
    sweep_of("faults", fmt::format(R"("old": "right", "budget": 0.05, {})", members), "device_faults");
    expect(code, {"run", "sweep.json", "-o", "r.json"});
    return load().cases;
  }
};

TEST_F(on_gpu, times_every_honest_way_of_working) {
  const auto cases = measure(0, R"("new": ["on_host", "synchronises", "forks_and_joins", "collected"],
                                   "cases": [{}, {"cache": "warm"}, {"timer": "wall"}])");
  for (const auto& one : cases) {
    for (const auto& side : one.sides) { EXPECT_TRUE(side.median_s) << side.label; }
  }
  EXPECT_FALSE(load().environment.gpu.empty());
}

TEST_F(on_gpu, catches_every_kind_of_wrong_variant) {
  const auto sides =
      measure(3, R"("new": ["off_by_one", "writes_nothing", "overruns", "overruns_scratch", "changes_input",
                                           "replays", "forks_and_joins"])")
          .at(0)
          .sides;
  for (const auto& side : sides) {
    const bool honest = side.label == "right" || side.label == "forks_and_joins";
    EXPECT_EQ(side.status, honest ? side_status::ok : side_status::wrong) << side.label;
  }
}

TEST_F(on_gpu, never_times_work_on_another_stream) {
  for (const auto& one :
       measure(4, R"("new": ["other_stream", "default_stream"], "axes": {"wait_cycles": [0, 5e4, 2.5e5, 1e6, 2e7]})")) {
    for (const auto& side : std::span(one.sides).subspan(1)) {
      EXPECT_THAT(side.message, HasSubstr("another stream")) << one.id.title();
    }
  }
  for (const auto& one :
       measure(4, R"("new": "collected_from_other_stream", "axes": {"wait_cycles": [0, 5e4, 1e6]})")) {
    EXPECT_NE(one.sides[1].status, side_status::ok) << one.id.title();
  }
  EXPECT_TRUE(measure(0, R"("new": "other_stream", "timer": "wall")").at(0).sides[1].paired);
}

TEST_F(on_gpu, measures_every_other_case_after_an_illegal_access) {
  const auto cases = measure(4, R"("new": "illegal_at_1000", "axes": {"n": [999, 1000, 1001]})");
  EXPECT_THAT(cases.at(1).sides[1].message, HasSubstr("illegal memory access"));
  EXPECT_TRUE(cases[0].sides[1].paired && cases[1].sides[0].median_s && cases[2].sides[1].paired);
}

TEST_F(on_gpu, names_a_rejected_launch_and_a_launch_that_takes_too_long) {
  const auto sides = measure(4, R"("new": ["bad_launch", "takes_seconds"], "timeout": 0.5)").at(0).sides;
  EXPECT_THAT(sides[1].message, HasSubstr("invalid"));
  EXPECT_EQ(sides[2].status, side_status::timeout);
  EXPECT_TRUE(sides[0].median_s);
}

TEST_F(on_gpu, reports_a_case_too_large_for_the_card_and_runs_the_rest) {
  const auto cases = measure(4, R"("new": "right", "axes": {"ballast": [1e13, 0]})");
  EXPECT_THAT(cases.at(0).sides[0].message, HasSubstr("too little GPU memory"));
  EXPECT_TRUE(cases.at(1).sides[1].paired);
}

TEST_F(on_gpu, makes_two_runs_take_turns) {
  sweep_of("faults", R"("old": "right", "new": "right", "axes": {"wait_cycles": 2e7})", "device_faults");
  auto other = std::async([&] { return expect(0, {"run", "sweep.json"}).err; });
  const std::string mine = expect(0, {"run", "sweep.json"}).err;
  const std::string both = mine + other.get();
  EXPECT_THAT(both, HasSubstr("waiting for another kduel"));
  EXPECT_THAT(both, Not(HasSubstr("other process")));
}

}  // namespace
}  // namespace kduel
