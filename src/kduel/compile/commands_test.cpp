// The command lines that a side's flags lead to.
#include <kduel/compile/commands.hpp>
#include <kduel/measure/device_facts.hpp>

#include <gmock/gmock.h>

namespace kduel {
namespace {

using ::testing::Contains;
using ::testing::Not;

strings nvcc_words(const strings& flags, const std::string& card = "sm_86") {
  const fs::path folder = fs::temp_directory_path() / ("kduel-test-" + unique_id());
  ::setenv("KDUEL_CACHE", folder.c_str(), 1);
  const cache_folder cache;
  const fs::path source = folder / "k.cu";
  replace_file(source, "");
  const std::string arch = device_facts{.arch = card}.fullest_arch();
  strings words = compile_command({.spec = {.sources = {source}, .flags = flags}}, source, arch, cache).arguments;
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

TEST(compile_command, gives_code_every_instruction_of_its_card) {
  EXPECT_THAT(nvcc_words({}, "sm_89"), Contains("-arch=sm_89"));
  EXPECT_THAT(nvcc_words({}, "sm_90"), Contains("-gencode=arch=compute_90a,code=sm_90a"));
  EXPECT_THAT(nvcc_words({"-arch=native"}, "sm_120"), Contains("-gencode=arch=compute_120a,code=sm_120a"));
  EXPECT_THAT(nvcc_words({"-dlto"}, "sm_90"), Contains("-arch=sm_90"));
  EXPECT_THAT(nvcc_words({"-arch=sm_90"}, "sm_90"), Not(Contains(::testing::HasSubstr("90a"))));
}

}  // namespace
}  // namespace kduel
