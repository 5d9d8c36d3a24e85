// Gates on a program that stands in for an NVBench one, and states its own times.
#include "testing/suite_project.hpp"

namespace kduel {
namespace {

using ::testing::AllOf;

class nvbench_suites : public suite_project {
 protected:
  nvbench_suites() {
    fs::copy_file(build_folder() / "tests/nvbench_stand_in", folder / "bench");
    write("sweep.json", R"({"suite": {"format": "nvbench", "command": ["bench"]}})");
    write("plan.txt", "byte/12 skip");
    end_of_plan = " byte/12 skip";
    commit();
  }
};

TEST_F(nvbench_suites, pass_unchanged_and_fail_by_name_when_one_state_is_slower) {
  EXPECT_EQ(gate(0, ""), "same same same skipped same same same");
  EXPECT_THAT(last.out, HasSubstr("not checked by kduel"));

  EXPECT_EQ(gate(1, "b>/12 5 I32/10 -20"), "faster same same skipped same slower same");
  EXPECT_THAT(last.err, HasSubstr("copy T=pair<a, b> N=2^12"));
  const auto sides = checked().cases.front().sides;
  EXPECT_EQ(sides.front().commit, trim(call({"git", "rev-parse", "HEAD"})));
  EXPECT_EQ(sides.back().commit, sides.front().commit + "-dirty");

  EXPECT_EQ(gate(0, "b>/12 5", {"-a", "workload=copy", "-a", "N=2^10"}), "same same same");
  EXPECT_EQ(gate(4, "plain skip", {"-a", "workload=plain"}), "skipped");
}

TEST_F(nvbench_suites, lay_a_crash_or_a_lost_context_to_its_state) {
  // "pair<a, b>" cannot be asked for without the other types, so it shares their fate.
  EXPECT_EQ(gate(4, "I32/12 fault plain crash"), "same error same skipped same error error");
  EXPECT_THAT(last.err, AllOf(HasSubstr("T=I32 N=2^12"), HasSubstr("illegal address")));
}

TEST_F(nvbench_suites, compare_means_if_one_release_states_no_median) {
  EXPECT_EQ(gate(0, "release old", {"-a", "workload=plain"}), "same");
}

TEST_F(nvbench_suites, refuse_a_command_that_chooses_states) {
  write("sweep.json", R"({"suite": {"format": "nvbench", "command": ["bench", "-b", "copy"]}})");
  EXPECT_THAT(expect(2, {"gate", "sweep.json", "--old", "main"}).err, HasSubstr("kduel's own -a"));
}

}  // namespace
}  // namespace kduel
