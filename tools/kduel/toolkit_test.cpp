// Which toolkits are taken, and which architectures are built for. None of it needs a GPU.
#include "testing/sandbox.hpp"

namespace kduel {
namespace {

class toolkit : public sandbox {
 protected:
  toolkit() {
    variables.push_back(fmt::format("PATH={}:{}", (folder / "bin").string(), environment_variable("PATH")));
    variables.emplace_back("CUDACXX");
  }

  void pretend(const std::string& tool, std::string_view script) const {
    write("bin/" + tool, fmt::format("#!/bin/sh\n{}\n", script));
    fs::permissions(folder / "bin" / tool, fs::perms::owner_all);
  }

  /// What CMake builds kduel for, beside cards of these compute capabilities.
  [[nodiscard]] std::string architectures_for(std::string_view cards) const {
    pretend("nvidia-smi", fmt::format("printf '%s\\n' {}", cards));
    pretend("nvcc", "printf 'compute_%s\\n' 61 75 80 90");
    write("choose.cmake", fmt::format(R"(cmake_minimum_required(VERSION 3.22)
      include("{}/cmake/cards.cmake")
      kduel_choose_architectures(chosen)
      file(WRITE chosen.txt "${{chosen}}"))",
                                      source_folder().string()));
    call({KDUEL_CMAKE, "-DCMAKE_CUDA_COMPILER=nvcc", "-P", "choose.cmake"});
    return read("chosen.txt");
  }

  finished build(int code, const std::string& arch, std::string_view flags = "") const {  // NOLINT(*-nodiscard)
    write("k.cu", R"(__global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); })");
    write("sweep.json", fmt::format(R"({{"source": "k.cu", "flags": [{}]}})", flags));
    return expect(code, {"build", "sweep.json", "--arch", arch, "--repeats", "1", "-o", "r.json"});
  }
};

TEST_F(toolkit, is_not_asked_to_build_kduel_for_cards_that_it_cannot) {
  EXPECT_EQ(architectures_for("8.0 9.0 8.0"), "80;90");
  EXPECT_EQ(architectures_for("7.0 8.0 12.0"), "80");
  EXPECT_EQ(architectures_for("6.1 7.5"), "75");
  EXPECT_EQ(architectures_for("12.0"), "90");
  EXPECT_EQ(architectures_for(""), "90");
}

TEST_F(toolkit, on_the_path_is_taken_from_12_4_on) {
  const auto is_taken = [&](std::string_view release) {
    pretend("nvcc", fmt::format("echo 'Cuda compilation tools, release {0}, V{0}.1' 'is on PATH'; exit 1", release));
    write("k.cu", "#error any nvcc stops here\n");
    write("sweep.json", R"({"source": "k.cu"})");
    return expect(4, {"run", "sweep.json", "--dry-run"}).err.find("is on PATH") != std::string::npos;
  };
  EXPECT_FALSE(is_taken("11.8"));
  EXPECT_FALSE(is_taken("12.3"));
  EXPECT_TRUE(is_taken("12.4"));
  EXPECT_TRUE(is_taken("13.0"));
}

TEST_F(toolkit, builds_hoppers_own_instructions_as_its_hint_says) {
  const std::string flag = R"("-gencode=arch=compute_90a,code=sm_90a")";
  EXPECT_THAT(build(4, "sm_80").err, HasSubstr(flag));
  build(0, "sm_80", flag);
  build(0, "sm_90a");
  EXPECT_EQ(load().builds.at(0).arch, "sm_90a");
}

TEST_F(toolkit, is_blamed_for_a_card_that_it_does_not_know) {
  EXPECT_THAT(build(4, "sm_35").err, HasSubstr("Set CUDACXX"));
}

}  // namespace
}  // namespace kduel
