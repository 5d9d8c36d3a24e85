// Runs a stand-in for ncu.
#include <kduel/explain/profiler.hpp>

#include <kduel/explain/recorded.hpp>

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace kduel::explain {
namespace {
using testing::HasSubstr;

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
