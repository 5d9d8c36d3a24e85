// `kduel explain` on the planted regressions, with a real ncu.
#include "testing/sandbox.hpp"

namespace kduel {
namespace {

struct plant {
  const char* side;
  const char* kernel;
  const char* cause;
};

class explained : public sandbox, public testing::WithParamInterface<plant> {};

TEST_P(explained, has_its_kernel_and_its_cause) {
  if (expect(0, {"list"}).out.find("devices: none") != std::string::npos) { GTEST_SKIP() << "no GPU"; }
  const auto& [side, kernel, cause] = GetParam();
  const std::string text =
      expect(0, {"explain", source_folder() / "configs/planted.json", "--side", side, "--format", "md"}).out;
  const std::string verdict = split(text, '\n').at(0);
  EXPECT_THAT(verdict, HasSubstr(fmt::format("clean, in {}", kernel))) << text;
  if (text.find("ncu was not found") != std::string::npos || text.find("lack permission") != std::string::npos) {
    GTEST_SKIP() << "no counters";
  }
  EXPECT_THAT(verdict, HasSubstr(fmt::format("ause: {}", cause))) << text;
}

INSTANTIATE_TEST_SUITE_P(planted, explained,
                         testing::Values(plant{"uncoalesced_loads", "transpose", "uncoalesced loads"},
                                         plant{"bank_conflicts", "transpose", "bank conflicts"},
                                         plant{"spills", "scramble", "spills"},
                                         plant{"divergence", "scramble", "idle lanes"},
                                         plant{"lost_occupancy", "add_up", "lost occupancy"},
                                         plant{"contended_atomics", "add_up", "contended atomics"},
                                         plant{"extra_copy", "copy", "an extra copy"},
                                         plant{"host_wait", "idle GPU", "a wait for the host"}),
                         [](const auto& one) { return one.param.side; });

}  // namespace
}  // namespace kduel
