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
                                           "replays", "seldom_wrong", "overruns_state", "writes_far_away",
"copies_one_too_many", "forks_and_joins"])")
          .at(0)
          .sides;
  for (const auto& side : sides) {
    const bool honest = side.label == "right" || side.label == "forks_and_joins";
    EXPECT_EQ(side.status, honest ? side_status::ok : side_status::wrong) << side.label;
  }
}

TEST_F(on_gpu, times_work_in_full_on_whichever_stream_it_runs) {
  for (const auto& one : measure(0, R"("new": ["other_stream", "default_stream", "collected_from_other_stream",
                                               "waits_for_other_stream", "in_a_graph", "among_idle_streams",
                                               "returns_if_done"],
                                       "axes": {"wait_cycles": 2e5}, "cases": [{"timer": "trace"}, {"timer": "events"}])")) {
    for (const auto& side : std::span(one.sides).subspan(1)) {
      ASSERT_TRUE(side.paired) << side.label;
      EXPECT_NEAR(side.paired->speedup, 1, 0.1) << one.id.title() << " " << side.label;
      EXPECT_EQ(side.paired->from_call, side.label == "waits_for_other_stream") << side.label;
    }
  }
}

TEST_F(on_gpu, leaves_a_slow_launchers_time_out_and_records_it) {
  const auto side = measure(0, R"("new": "queues_slowly", "axes": {"wait_cycles": 2e5})").at(0).sides.at(1);
  EXPECT_LT(side.median_s, 0.001);
  EXPECT_GT(side.host_s, 0.002);
  EXPECT_EQ(load().cases[0].id.timing.timer, timer_mode::trace);
}

TEST_F(on_gpu, fails_a_side_that_remembers_its_inputs) {
  EXPECT_THAT(measure(4, R"("new": "remembers", "axes": {"wait_cycles": 2e5})").at(0).sides.at(1).message,
              HasSubstr("seems to remember"));
}

TEST_F(on_gpu, keeps_one_sides_setting_from_the_other) {
  sweep_of("settings", R"("old": "plain")", "device_faults");
  expect(1, {"gate", "sweep.json"});
}

TEST_F(on_gpu, does_not_let_the_trace_slow_many_short_blocks) {
  sweep_of("short_blocks", R"("cases": [{"timer": "trace"}, {"timer": "events"}])", "device_faults");
  expect(0, {"run", "sweep.json", "-o", "r.json"});
  EXPECT_NEAR(*load().cases.at(0).sides[0].median_s / *load().cases.at(1).sides[0].median_s, 1, 0.03);
}

TEST_F(on_gpu, meets_a_baseline_with_its_own_timer) {
  write("events.json", R"({"workload": "total", "timer": "events", "threshold": "30%"})");
  write("sweep.json", R"({"workload": "total", "threshold": "30%"})");
  expect(0, {"run", "events.json", "-o", "base.json"});
  expect(0, {"gate", "sweep.json", "--baseline", "base.json", "-o", "r.json"});
  EXPECT_EQ(load().cases.at(0).id.timing.timer, timer_mode::events);
  expect(0, {"run", "sweep.json", "-o", "traced.json"});
  expect(2, {"compare", "base.json", "traced.json"});
}

TEST_F(on_gpu, can_do_everything_in_one_player) {
  variables.insert(variables.end(), {"KDUEL_ONE_PLAYER=1", "CUDA_LAUNCH_BLOCKING=1"});
  const auto one = measure(3, R"("new": ["forks_and_joins", "overruns"])").at(0);
  EXPECT_TRUE(one.shared_player && one.sides[1].paired && !one.sides[1].paired->from_call);
  EXPECT_THAT(load().notices, ::testing::Contains(HasSubstr("CUDA_LAUNCH_BLOCKING")));
}

TEST_F(on_gpu, lets_the_sanitizer_see_where_a_buffer_ends) {
  if (!find_program("compute-sanitizer")) { GTEST_SKIP() << "no compute-sanitizer"; }
  const auto sanitized = [&](std::string_view variant) {
    sweep_of("faults", fmt::format(R"("new": "{}")", variant), "device_faults");
    return run_process({{"compute-sanitizer", "--error-exitcode", "9", program, "run", "sweep.json", "--check-only"},
                        folder,
                        variables});
  };
  const auto clean = sanitized("collected");
  EXPECT_TRUE(clean.succeeded()) << clean.out << clean.err;
  for (const char* variant : {"copies_one_too_many", "reads_one_too_many"}) {
    const auto ran = sanitized(variant);
    EXPECT_FALSE(ran.succeeded());
    EXPECT_THAT(ran.out, HasSubstr("Invalid __global__ read of size 4")) << variant;
  }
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

TEST_F(on_gpu, runs_hoppers_own_instructions_with_no_flags) {
  if (expect(0, {"list"}).out.find("sm_90") == std::string::npos) { GTEST_SKIP() << "no Hopper card"; }
  write("k.cu", R"(#include <kduel/workload.hpp>
__global__ void fenced(int* out) {
  asm volatile("wgmma.fence.sync.aligned;");
  *out = 42;
}
static void describe(kduel::problem& p) {
  const auto out = p.output<int>("out", 1);
  p.reference([=](kduel::host h) { h[out][0] = 42; });
  p.variant("v", [=](kduel::device d) { fenced<<<1, 128, 0, d.stream()>>>(d[out]); });
}
static const kduel::workload registration{"w", describe};
)");
  write("sweep.json", R"({"source": "k.cu"})");
  expect(0, {"run", "sweep.json", "--check-only", "-o", "r.json"});
  EXPECT_GT(load().cases.at(0).sides.at(0).checked_launches, 0);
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
