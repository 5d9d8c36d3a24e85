// A build that fails costs its own cases and no others, and never lets a gate pass.
#include "testing/repository.hpp"

namespace kduel {
namespace {

using ::testing::AllOf;

class failed_builds : public repository {
 protected:
  failed_builds() {
    write("w.cpp", workload("static_assert(N != BAD, \"no such tile\");", "N"));
    write("sweep.json", R"({"source": "w.cpp", "defines": {"N": [1, 2], "BAD": 1}})");
  }

  /// The status of each side of each case.
  std::string states(strings arguments) {
    arguments.insert(arguments.end(), {"--check-only", "-o", top / "r.json"});
    last = expect(4, arguments);
    strings found;
    for (const auto& one : checked().cases) {
      strings own;
      for (const auto& side : one.sides) { own.emplace_back(name_of(side.status)); }
      found.push_back(join(own, ","));
    }
    return join(found, " ");
  }
};

TEST_F(failed_builds, cost_one_setting_of_a_macro_and_are_named) {
  EXPECT_EQ(states({"run", "sweep.json"}), "error ok");
  EXPECT_THAT(last.out, HasSubstr("N=1"));
  EXPECT_THAT(checked().cases.front().sides.front().message, AllOf(HasSubstr("no such tile"), Not(HasSubstr("\n"))));
  EXPECT_THAT(expect(4, {"run", "sweep.json", "--dry-run"}).out, HasSubstr("N=2: v\n"));
  EXPECT_THAT(expect(4, {"list", "sweep.json"}).err, HasSubstr("no such tile"));
  EXPECT_THAT(expect(4, {"run", "sweep.json", "--build-cost", "--budget", "0.05"}).out, HasSubstr("1 unit built"));
}

TEST_F(failed_builds, cost_one_side_or_one_sweep) {
  write("sweep.json", R"({"source": "w.cpp", "defines": {"BAD": 1},
    "new": [{"label": "a", "defines": {"N": 1}}, {"label": "b", "defines": {"N": 2}}, {"prepare": ["false"]}]})");
  write("other.json", R"({"source": "w.cpp", "defines": {"N": 1, "BAD": 1}, "axes": {"unknown": [1, 2]}})");
  EXPECT_EQ(states({"run", "other.json", "sweep.json"}), "error error,ok,error");
}

TEST_F(failed_builds, fail_a_gate_at_either_revision_whatever_is_allowed) {
  const strings gate{"gate", "sweep.json", "--old", "main", "--allow-new", "--allow-removed"};
  commit();
  write("sweep.json", R"({"source": "w.cpp", "defines": {"N": [1, 2], "BAD": 0}})");
  EXPECT_EQ(states(gate), "error,error ok,ok");
  commit();
  write("sweep.json", R"({"source": "w.cpp", "defines": {"N": [1, 2], "BAD": 1}})");
  EXPECT_EQ(states(gate), "ok,error ok,ok");
  expect(4, {"merge", top / "r.json", "-o", top / "all.json", "--gate", "--allow-new", "--allow-removed"});
}

}  // namespace
}  // namespace kduel
