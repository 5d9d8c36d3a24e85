// A side's flags prevail over the top's, however either is spelt.
#include <kduel/base/mutate.hpp>
#include <kduel/sweep/flags.hpp>

#include <gmock/gmock.h>

namespace kduel {
namespace {

std::string merged(std::string_view top, std::string_view side) {
  return join(overriding(split(top, ' '), split(side, ' ')), " ");
}

TEST(flags, of_a_side_displace_those_that_they_contradict) {
  for (const auto& [top, side] : std::vector<std::pair<std::string, std::string>>{
           {"-march=x86-64", "-march=haswell"},
           {"--maxrregcount 32", "-maxrregcount=64"},
           {"--maxrregcount=32", "-Xptxas --maxrregcount=64"},
           {"-gencode arch=compute_90,code=sm_90 -gencode=arch=compute_86,code=sm_86", "-arch sm_80"},
           {"-arch=compute_90 -code=sm_90", "--gpu-architecture=sm_80"},
           {"-O3", "-Xcompiler=-O1"},
           {"-fsigned-char", "-Xcompiler -funsigned-char"},
           {"-Xcompiler=-ffast-math", "-fno-fast-math"},
           {"-D X=1", "-UX"},
           {"-dc", "-rdc=false"}}) {
    EXPECT_EQ(merged(top, side), side);
  }
}

TEST(flags, of_the_top_stay_where_nothing_contradicts_them) {
  EXPECT_EQ(merged("-O2 -Xptxas -O1", "-Xptxas -O3"), "-O2 -Xptxas -O3");
  EXPECT_EQ(merged("-Xcompiler=-O2,-g", "-O1"), "-Xcompiler -g -O1");
  EXPECT_EQ(merged("-fsanitize=address -Wall", "-fsanitize=undefined"),
            "-fsanitize=address -Wall -fsanitize=undefined");
  EXPECT_EQ(merged("-Itop --param a=1", "--param a=2 -I own"), "-I own -Itop --param a=1 --param a=2");
}

TEST(flags, keep_their_meaning_when_merged_with_none) {
  const auto meaning = [](const strings& flags) {
    strings settings;
    for (const auto& option : options_in(flags)) { settings.push_back(option.setting + " " + option.value); }
    return settings;
  };
  for (int trial = 0; trial < 2000; ++trial) {
    const strings flags = split(
        mutated("-O2 -Xptxas -O1,-v -arch sm_80 -DX=1 -Xcompiler=-g,-fno-a -f -I x", "-=, XOD", rng(3, trial)), ' ');
    EXPECT_EQ(meaning(overriding(flags, {})), meaning(flags)) << join(flags, " ");
  }
}

}  // namespace
}  // namespace kduel
