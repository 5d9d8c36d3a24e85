// Reading ncu's tables, and running a stand-in for ncu.
#include <kduel/explain/profiler.hpp>

#include <kduel/base/mutate.hpp>
#include <kduel/explain/causes.hpp>
#include <kduel/explain/movements.hpp>
#include <kduel/explain/recorded.hpp>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

namespace kduel::explain {
namespace {
using testing::HasSubstr;

TEST(ncu_table, gives_each_launch_with_every_counter_that_kduel_asks_for) {
  const std::string table = read_file(recorded("planted.csv"));
  for (const auto& name : split(metric_names(), ',')) { EXPECT_THAT(table, HasSubstr('"' + name + '"')); }
  const auto launches = parse_counters("==WARNING== a \"remark, of ncu's\n" + table);
  ASSERT_EQ(launches.size(), 48U);
  EXPECT_EQ(launches[1].name, "(anonymous namespace)::scramble(unsigned int*)");
  EXPECT_EQ(launches[1].number, 1);
  EXPECT_EQ(launches[0].block, (extent{32, 8, 1}));
  EXPECT_EQ(launches[0].load_sectors, 8192 * 8192 * 4 / 32);
}

TEST(ncu_table, may_group_its_digits_and_lack_a_counter) {
  const auto launches = parse_counters("Kernel Name,dram__bytes.sum,lts__t_sectors.sum\n,byte,\nf,\"1,234,567\",n/a\n");
  ASSERT_EQ(launches.size(), 1U);
  EXPECT_EQ(launches[0].name, "f");
  EXPECT_EQ(launches[0].memory_bytes, 1'234'567);
  EXPECT_TRUE(std::isnan(launches[0].l2_sectors) && std::isnan(launches[0].cycles));
}

TEST(ncu_table, never_gives_a_figure_that_is_no_number_however_it_is_damaged) {
  const std::string table = read_file(recorded("groupby_hot.csv"));
  int compared = 0;
  for (int round = 0; round < 300; ++round) {
    const auto launches = parse_counters(mutated(table, "\",\n=0e-9", rng(7, round)));
    if (launches.size() != 2) { continue; }
    ++compared;
    std::string text;
    for (const auto& one : likely_causes(launches[0], launches[1])) { text += one.evidence; }
    for (const auto& one : movements_of(launches[0], launches[1])) { text += one.old_text + one.new_text; }
    ASSERT_THAT(text, Not(testing::ContainsRegex("nan|inf"))) << round;
  }
  EXPECT_GT(compared, 50);
}

TEST(ncu_table, gives_the_facts_of_machine_code_once) {
  const kernel_facts code = parse_machine_code(read_file(recorded("spills_code.csv")));
  EXPECT_EQ(code.opcodes.at("STL"), 22) << "ptxas says 88 bytes";
  EXPECT_GT(code.instructions, 200);
}

class stand_in : public testing::Test {
 protected:
  stand_in() { fs::create_directory(folder); }

  ~stand_in() override {
    ::unsetenv("KDUEL_NCU");
    fs::remove_all(folder);
  }

  /// `script` runs in place of profiling, in the folder. Reading a profile gives a recorded one.
  profile profile_with(std::string_view script) {
    const fs::path program = folder / "ncu";
    replace_file(program,
                 fmt::format("#!/bin/sh\n[ \"$3\" = --import ] && exec cat {}\ncd {}\necho \"$@\" >asked\n{}\n",
                             shell_words({recorded("groupby_hot.csv")}), shell_words({folder}), script));
    fs::permissions(program, fs::perms::owner_all);
    ::setenv("KDUEL_NCU", program.c_str(), 1);
    return take_profile(request);
  }

  fs::path folder = fs::temp_directory_path() / unique_id();
  profile_request request{
      {"program", "argument"}, {{{}, "void ns::k<2>(int)", 2}}, {"k", "a|b"}, true, folder / "100%p.ncu-rep"};
};

TEST_F(stand_in, is_told_to_leave_the_clocks_alone_and_to_read_few_launches) {
  const profile taken = profile_with("touch 100%p.ncu-rep");
  EXPECT_EQ(taken.launches.size(), 2U);
  EXPECT_EQ(taken.file, request.file);
  EXPECT_THAT(read_file(folder / "asked"),
              AllOf(HasSubstr("--config-file off --pipeline-boost-state dynamic --clock-control none"),
                    HasSubstr("regex:^(k|a.b)$"), HasSubstr("100%%p.ncu-rep program argument"),
                    Not(HasSubstr("--launch-count"))));
  request.kernels[0].count = 500;
  profile_with("");
  EXPECT_THAT(read_file(folder / "asked"), HasSubstr("--launch-count"));
}

TEST_F(stand_in, of_an_older_release_is_not_given_an_option_that_it_lacks) {
  const profile taken =
      profile_with(R"([ "$3" != --clock-control ] && echo "==ERROR== unrecognised option '$3'" && exit 1
                                        touch 100%p.ncu-rep)");
  EXPECT_EQ(taken.launches.size(), 2U) << taken.why_none;
}

TEST_F(stand_in, that_fails_is_explained_and_no_earlier_profile_is_read) {
  replace_file(request.file, "of yesterday");
  EXPECT_THAT(profile_with("").why_none, HasSubstr("saw none of these kernels"));
  EXPECT_THAT(profile_with("echo '==ERROR== ERR_NVGPUCTRPERM - The user does not have permission'; exit 1").why_none,
              HasSubstr("NVreg_RestrictProfilingToAdminUsers=0"));
  EXPECT_EQ(profile_with("echo '==ERROR== LibraryNotLoaded'; exit 9").why_none, "ncu failed: LibraryNotLoaded");
  EXPECT_EQ(
      profile_with("echo 'kduel: v crashed' >&2; echo '==ERROR== The application returned an error code (4).'; exit 4")
          .why_none,
      "ncu failed: v crashed");
  fs::remove(folder / "ncu");
  EXPECT_THAT(take_profile(request).why_none, HasSubstr("Install NVIDIA Nsight Compute"));
}

}  // namespace
}  // namespace kduel::explain
