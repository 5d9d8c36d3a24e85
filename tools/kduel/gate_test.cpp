// Verdicts as exit codes: `gate`, baselines, `compare`, shards and `merge`.
#include "testing/sandbox.hpp"

namespace kduel {
namespace {

class gate : public sandbox {
 protected:
  finished with_spin(int microseconds, int code, const strings& arguments) {
    variables.push_back(fmt::format("SPIN_US={}", microseconds));
    return expect(code, arguments);
  }

  void timed_sweep(std::string_view sizes) const {
    sweep_of("faults",
             fmt::format(R"("new": "set_by_variable", "axes": {{"n": {}}}, "threshold": "25%", "budget": 0.1)", sizes));
  }
};

TEST_F(gate, passes_a_faster_side_and_fails_a_slower_one_after_confirming_it) {
  sweep_of("faults", R"("old": "slow", "new": "fast")");
  expect(0, {"gate", "sweep.json"});
  sweep_of("faults", R"("old": "fast", "new": "slow", "budget": 0.2)");
  EXPECT_THAT(expect(1, {"gate", "sweep.json", "-o", "r.json"}).err, HasSubstr("times as slow as fast"));
  EXPECT_TRUE(load().cases[0].sides[1].paired->confirmed);
}

TEST_F(gate, does_not_fail_on_what_fresh_players_cannot_repeat) {
  sweep_of("faults", R"("old": "right", "new": "slow_in_first_player")");
  expect(0, {"gate", "sweep.json", "-o", "r.json"});
  EXPECT_THAT(load().cases[0].sides[1].message, HasSubstr("slower at first"));
}

TEST_F(gate, heeds_the_threshold_of_each_case) {
  sweep_of("faults",
           R"("old": "right", "new": "slow", "cases": [{"n": 1, "threshold": "900%"}, {"n": 3}], "budget": 1)");
  expect(1, {"gate", "sweep.json"});
  expect(0, {"gate", "sweep.json", "-a", "n=1"});
}

TEST_F(gate, does_not_pass_a_tail_that_the_median_misses) {
  sweep_of("faults", R"("old": "right", "new": "has_a_tail", "budget": 1)");
  expect(5, {"gate", "sweep.json"});
}

TEST_F(gate, passes_a_fix_of_a_wrong_old_side) {
  sweep_of("faults", R"("old": "off_by_one", "new": "right", "budget": 0.1)");
  expect(0, {"gate", "sweep.json"});
  expect(3, {"run", "sweep.json"});
}

TEST_F(gate, needs_something_to_compare_with) {
  timed_sweep("1");
  EXPECT_THAT(with_spin(10, 2, {"gate", "sweep.json"}).err, HasSubstr("--baseline"));
}

TEST_F(gate, holds_each_side_against_a_baseline) {
  timed_sweep("[1, 3]");
  with_spin(300, 0, {"run", "sweep.json", "-o", "base.json"});
  const std::string baseline = read("base.json");
  timed_sweep("[4, 3, 1]");
  EXPECT_THAT(with_spin(300, 0, {"gate", "sweep.json", "--baseline", "base.json", "-o", "r.json"}).out,
              HasSubstr("threshold alone"));
  EXPECT_EQ(load().cases[0].sides[0].presence, presence::added);
  with_spin(900, 1, {"gate", "sweep.json", "--baseline", "base.json", "-o", "slow.json"});
  expect(1, {"compare", "base.json", "slow.json"});
  expect(0, {"compare", "base.json", "r.json"});
  expect(4, {"compare", "r.json", "base.json"});
  expect(0, {"compare", "r.json", "base.json", "--allow-removed"});
  expect(0, {"compare", "r.json", "base.json", "-a", "n=1,3"});

  with_spin(300, 0, {"gate", "sweep.json", "--baseline", "base.json", "-a", "n=3"});
  with_spin(300, 0, {"gate", "sweep.json", "--baseline", "base.json", "--shard", "2/3"});
  timed_sweep("[1]");
  EXPECT_THAT(expect(4, {"gate", "sweep.json", "--baseline", "base.json"}).err, HasSubstr("n=3"));
  expect(0, {"gate", "sweep.json", "--baseline", "base.json", "--allow-removed"});
  expect(2, {"gate", "sweep.json", "--baseline", "base.json", "-o", "./base.json"});
  EXPECT_EQ(read("base.json"), baseline);
}

TEST_F(gate, merges_repeated_runs_into_a_baseline) {
  timed_sweep("1");
  strings merging{"merge", "-o", "base.json"};
  for (const char* name : {"1.json", "2.json", "3.json", "4.json", "5.json"}) {
    with_spin(300, 0, {"run", "sweep.json", "-o", name});
    merging.emplace_back(name);
  }
  expect(0, merging);
  expect(2, {"merge", "base.json", "3.json", "-o", "again.json"});
  with_spin(900, 1, {"gate", "sweep.json", "--baseline", "base.json", "-o", "r.json"});
  EXPECT_EQ(load().cases[0].sides[0].stored->method, method::runs);
}

TEST_F(gate, joins_shards_and_marks_gaps) {
  sweep_of("faults", R"("old": "slow", "new": "fast", "axes": {"n": {"from": 3, "to": 7}})");
  for (const std::string shard : {"1", "2", "3"}) {
    expect(0, {"gate", "sweep.json", "--shard", shard + "/3", "-o", shard + ".json"});
  }
  expect(0, {"merge", "3.json", "1.json", "2.json", "-o", "r.json", "--gate"});
  strings order;
  for (const auto& one : load().cases) { order.push_back(to_string(one.id.axes.front().second)); }
  EXPECT_EQ(order, (strings{"3", "4", "5", "6", "7"}));

  EXPECT_THAT(expect(2, {"merge", "1.json", "2.json", "1.json", "-o", "twice.json"}).err, HasSubstr("given twice"));
  EXPECT_THAT(expect(0, {"merge", "1.json", "3.json", "-o", "gap.json"}).err, HasSubstr("missing shards: 2 of 3"));
  expect(4, {"compare", "gap.json", "r.json"});
  expect(4, {"compare", "r.json", "gap.json"});
  expect(0, {"merge", "gap.json", "2.json", "-o", "filled.json", "--gate"});
}

TEST_F(gate, compares_files_of_other_tools) {
  const auto benchmarks = [](int time) {
    return fmt::format(
        R"({{"context": {{}}, "benchmarks": [{{"name": "copy/8", "iterations": 9, "real_time": {}, "time_unit": "ns"}}]}})",
        time);
  };
  write("old.json", benchmarks(100));
  write("near.json", benchmarks(103));
  write("slow.json", benchmarks(120));
  expect(0, {"compare", "old.json", "near.json"});
  EXPECT_THAT(expect(1, {"compare", "old.json", "slow.json"}).out, HasSubstr("copy"));
  expect(0, {"compare", "old.json", "slow.json", "--threshold", "30%"});
  expect(1, {"compare", "old.json", "slow.json", "-a", "workload=copy/*"});
  expect(2, {"compare", "old.json", "slow.json", "-a", "workload=sort/*"});
  expect(2, {"compare", "old.json", "absent.json"});
}

}  // namespace
}  // namespace kduel
