// The command lines that a side's flags lead to.
#include <kduel/compile/commands.hpp>

#include <gmock/gmock.h>

namespace kduel {
namespace {

using ::testing::Contains;
using ::testing::Not;

strings nvcc_words(const strings& flags) {
  const fs::path folder = fs::temp_directory_path() / ("kduel-test-" + unique_id());
  ::setenv("KDUEL_CACHE", folder.c_str(), 1);
  const cache_folder cache;
  const fs::path source = folder / "k.cu";
  replace_file(source, "");
  strings words = compile_command({.spec = {.sources = {source}, .flags = flags}}, source, "sm_86", cache).arguments;
  fs::remove_all(folder);
  return words;
}

TEST(compile_command, drops_a_default_only_for_a_flag_that_decides_the_same) {
  EXPECT_THAT(nvcc_words({"-Xptxas", "-O2"}), Contains("-O3"));
  EXPECT_THAT(nvcc_words({"-Xcompiler", "-O2"}), Not(Contains("-O3")));
  EXPECT_THAT(nvcc_words({"-U", "NDEBUG"}), Not(Contains("-DNDEBUG")));
  EXPECT_THAT(nvcc_words({"--gpu-architecture", "sm_80"}), Not(Contains("-arch=sm_86")));
}

TEST(compile_command, spells_out_the_native_gpu) {
  EXPECT_THAT(nvcc_words({"-arch", "native"}), ::testing::AllOf(Contains("-arch=sm_86"), Not(Contains("native"))));
}

}  // namespace
}  // namespace kduel
