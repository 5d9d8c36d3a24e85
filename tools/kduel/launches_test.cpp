// Every launch is checked, and no shortcut reads as a gain.
#include "testing/repository.hpp"

namespace kduel {
namespace {

class launches : public repository {
 protected:
  side_result duel(int code, std::string_view variant, const strings& command = {"gate"}) {
    sweep_of("faults", fmt::format(R"("old": "right", "new": "{}", "threshold": "10%", "budget": 1)", variant));
    strings arguments = command;
    arguments.insert(arguments.end(), {"sweep.json", "-o", top / "r.json"});
    expect(code, arguments);
    return checked().cases.at(0).sides.at(1);
  }
};

TEST_F(launches, soak_in_a_gate_and_for_as_long_as_is_asked) {
  duel(0, "seldom_wrong", {"run"});
  EXPECT_EQ(duel(3, "seldom_wrong").checked_launches, 450U);
  duel(3, "seldom_wrong", {"run", "--soak", "500"});
  duel(3, "seldom_wrong", {"run", "--soak", "500", "--check-only"});
  EXPECT_GE(duel(0, "fast", {"run", "--soak", "1500"}).checked_launches, 1500U);
  EXPECT_GE(checked().cases[0].sides[0].checked_launches, 1500U);
}

TEST_F(launches, that_are_seldom_slow_count_only_if_they_recur) {
  EXPECT_TRUE(duel(5, "seldom_slow").paired->confirmed);
  EXPECT_THAT(duel(0, "stalls_in_first_player").message, HasSubstr("not in fresh processes"));
}

TEST_F(launches, never_find_the_answer_already_there) {
  EXPECT_NE(duel(0, "returns_if_done", {"run"}).paired->verdict, verdict::faster);
}

TEST_F(launches, on_new_inputs_tell_remembering_from_harder_inputs) {
  EXPECT_THAT(duel(4, "remembers", {"run"}).message, HasSubstr("seems to remember"));
  duel(0, "is_slower_on_other_inputs", {"run"});
}

TEST_F(launches, that_write_far_from_a_buffer_fail) {
  EXPECT_THAT(duel(4, "writes_far_away", {"run"}).message, HasSubstr("signal 11"));
}

TEST_F(launches, gain_nothing_by_moving_work_into_a_step) {
  const auto spending = [](int in_launch, int in_collect) {
    return workload(R"(#include <chrono>
static void wait_us(int us) {
  for (const auto start = std::chrono::steady_clock::now(); std::chrono::steady_clock::now() - start < std::chrono::microseconds(us);) {}
})",
                    "1", "42",
                    fmt::format(R"(p.variant("u", [=](kduel::host h) {{ h[out][0] = 42; wait_us({}); }})
                                     .collect([](kduel::host) {{ wait_us({}); }});)",
                                in_launch, in_collect));
  };
  write("sweep.json", R"({"source": "w.cpp", "new": "u", "budget": 0.5})");
  write("w.cpp", spending(300, 0));
  commit();
  const auto compared = [&](int code) {
    expect(code, {"gate", "sweep.json", "--old", "main", "--soak", "1", "-o", top / "r.json"});
    return checked().cases.at(0).sides.at(1).paired.value();
  };
  write("w.cpp", spending(10, 290));
  EXPECT_EQ(compared(0).verdict, verdict::not_slower);
  write("w.cpp", spending(10, 900));
  EXPECT_TRUE(compared(5).work_moved);
  write("w.cpp", spending(10, 50));
  EXPECT_EQ(compared(0).verdict, verdict::faster);
}

TEST_F(launches, are_held_to_a_tolerance_and_to_the_workloads_own_check) {
  sweep_of("inexact", R"("old": "errs_2", "axes": {"rule": ["fixed", "like_old_side"]}, "budget": 0.02)");
  expect(3, {"run", "sweep.json", "-o", "r.json"});
  for (const auto& one : load().cases) {
    EXPECT_NEAR(one.find_side("errs_3")->tolerance_used.value(), 0.75, 0.01);
    EXPECT_TRUE(one.find_side("errs_3")->paired);
    EXPECT_EQ(one.find_side("errs_5")->status, side_status::wrong);
    EXPECT_THAT(one.find_side("misses_the_peak")->message, HasSubstr("its own check rejects it"));
    EXPECT_EQ(one.flops, 64);
  }
  EXPECT_THAT(expect(2, {"run", "sweep.json", "-a", "rule=too_wide"}).err, HasSubstr("nothing but zeros"));

  sweep_of("inexact", R"("new": "errs_5", "axes": {"rule": "like_old_side"})");
  expect(0, {"run", "sweep.json", "--check-only", "-o", "r.json"});
  EXPECT_TRUE(load().cases.at(0).sides.at(0).unchecked) << "it set its own tolerance";
}

TEST_F(launches, on_two_seeds_notice_an_answer_that_ignores_them) {
  for (const auto& [name, same] : {std::pair{"rounding", true}, std::pair{"pointers", false}}) {
    sweep_of(name, fmt::format(R"("new": "{}")", same ? "nearest" : "follows"));
    expect(0, {"run", "sweep.json", "--check-only", "-o", "r.json"});
    EXPECT_EQ(load().cases.at(0).same_answer, same);
  }
}

}  // namespace
}  // namespace kduel
