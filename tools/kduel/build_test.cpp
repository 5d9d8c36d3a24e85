// `kduel build`, and limits on what a change costs to compile. None of it needs a GPU.
#include "testing/repository.hpp"

#include <kduel/result/file.hpp>

namespace kduel {
namespace {

class build : public repository {
 protected:
  /// Keeps `live` values at once, in a kernel that may have only 32 registers.
  static std::string kernel(int live, std::string_view counter = "int") {
    return fmt::format(R"(namespace {{
__global__ void __launch_bounds__(1024, 2) work(volatile float* p, {1}* out) {{
  __shared__ {1} sums[32];
  float held[{0}];
  _Pragma("unroll") for (int i = 0; i < {0}; ++i) held[i] = p[i];
  _Pragma("unroll") for (int i = 0; i < {0}; ++i) p[i] = held[{0} - 1 - i];
  atomicAdd(&sums[int(held[0])], out[1]);
  __syncthreads();
  out[0] = sums[threadIdx.x];
}}
}}
void launch() {{ work<<<1, 1>>>(nullptr, nullptr); }}
)",
                       live, counter);
  }

  /// Builds a sweep of `members` whose sides differ in the macro NEW.
  finished duel(int code, std::string_view members) {
    write("sweep.json",
          fmt::format(R"({{{}, "old": {{"defines": {{"NEW": 0}}}}, "new": {{"defines": {{"NEW": 1}}}}}})", members));
    return expect(code, {"build", "sweep.json", "--arch", "sm_90", "--repeats", "1", "-j", "2", "-o", top / "r.json"});
  }

  side_build new_side(int code) {
    expect(code, {"build", "sweep.json", "--old", "main", "--arch", "sm_90", "--repeats", "1", "-j", "2", "-o",
                  top / "r.json"});
    return checked().builds.at(0).sides.at(1);
  }
};

TEST_F(build, fails_on_a_new_spill_and_sees_through_a_comment) {
  write("k.cu", kernel(4));
  write("sweep.json", R"({"source": "k.cu", "limits": {"spills": 0}})");
  commit();
  write("k.cu", "// Only a comment.\n" + kernel(4));
  const side_build commented = new_side(0);
  EXPECT_EQ(commented.kernels.at(0).shared_bytes, 128);
  EXPECT_GT(commented.phases_s.at("cicc"), 0);
  EXPECT_GT(commented.peak_memory_bytes, 0);

  write("k.cu", kernel(100, "double"));
  const side_build spilling = new_side(1);
  EXPECT_GT(spilling.spill_bytes(), 0);
  EXPECT_THAT(spilling.limits_exceeded.at(0), HasSubstr("spilled bytes grew from 0"));

  EXPECT_EQ(commented.identical_code, true);
  EXPECT_EQ(spilling.identical_code, false);

  if (!checked().notices.empty()) { GTEST_SKIP() << checked().notices.front(); }
  EXPECT_EQ(spilling.kernels.at(0).opcodes.at("ATOMS.CAST.SPIN.64"), 1);
  EXPECT_THAT(spilling.remarks.at(0), HasSubstr("became a retry loop"));
}

TEST_F(build, compiles_each_entry_for_each_variant_and_repeats) {
  write("unit.cpp",
        "#define PASTE(a) a##_size\n#define SIZE(a) PASTE(a)\nconstexpr int small_size = 1, large_size = 9000;\n"
        "int table[SIZE(KDUEL_VARIANT) * SCALE] = {1};\n");
  write("sweep.json", R"({"workload": "sum", "old": "small", "new": "large", "limits": {"code_size": "10%"},
    "builds": [{"name": "one", "source": "unit.cpp", "defines": {"SCALE": 1}}, {"name": "two", "source": "unit.cpp", "defines": {"SCALE": 2}}]})");
  expect(1, {"build", "sweep.json", "-o", "r.json"});
  const auto units = load().builds;
  EXPECT_EQ(units.at(1).name, "two");
  EXPECT_EQ(units[1].sides.at(1).code_bytes - units[0].sides.at(1).code_bytes, 36000);
  EXPECT_EQ(units[1].sides[1].compile_samples_s.size(), 3U);
  EXPECT_TRUE(units[1].sides[1].compile_interval_s);
}

TEST_F(build, lets_a_gate_judge_limits_from_fresh_compiles) {
  write("w.cpp", workload("", "1"));
  write("sweep.json", R"({"source": "w.cpp", "limits": {"code_size": "50%"}, "threshold": "1000%"})");
  commit();
  write("w.cpp", workload("int ballast[90000] = {1};", "1"));
  EXPECT_EQ(marks(), "1 1");  // fills the cache
  EXPECT_THAT(expect(1, {"gate", "sweep.json", "--old", "main", "-o", top / "r.json"}).err, HasSubstr("code size"));
  EXPECT_EQ(checked().builds.at(0).sides.at(1).label, "v@new");
  EXPECT_GT(checked().builds[0].sides[1].compile_s, 0.02);
}

TEST_F(build, calls_host_code_identical_only_if_it_is) {
  write("f.cpp", "double first(double), second(double);\ndouble f(double x) { return NEW ? first(x) : second(x); }\n");
  duel(0, R"("source": "f.cpp")");
  EXPECT_EQ(checked().builds.at(0).sides.at(1).identical_code, false);
  duel(0, R"("source": "f.cpp", "flags": "-flto")");
  EXPECT_EQ(checked().builds.at(0).sides.at(1).identical_code, std::nullopt);
}

TEST_F(build, claims_a_change_in_compile_time_only_beyond_its_noise) {
  write("f.cpp", "");
  duel(0, R"("source": "f.cpp")");
  const auto summary = [&](double new_s, std::optional<double> spread_s) {
    result whole = checked();
    for (auto& side : whole.builds.at(0).sides) {
      side.compile_s = side.against.empty() ? 13 : new_s;
      if (spread_s) { side.compile_interval_s = interval{side.compile_s - *spread_s, side.compile_s + *spread_s}; }
    }
    write("edited.json", serialize(whole));
    return expect(0, {"report", "edited.json"}).out;
  };
  EXPECT_THAT(summary(10, std::nullopt), HasSubstr("no clear change in compile time"));
  EXPECT_THAT(summary(10, 2), HasSubstr("no clear change in compile time"));
  EXPECT_THAT(summary(10, 0.2), HasSubstr("compiles 30% faster"));
  EXPECT_THAT(summary(2.6, std::nullopt), HasSubstr("compiles 5.0 times as fast"));
}

TEST_F(build, sees_through_a_kernels_name_and_reports_the_architecture_that_was_built) {
  write("k.cu", "#if NEW\n#define first second_name\n#endif\n__global__ void first(int* p) { *p = 1; }\n");
  duel(0, R"("source": "k.cu", "flags": ["-arch", "sm_80"])");
  EXPECT_EQ(checked().builds.at(0).arch, "sm_80");
  EXPECT_EQ(checked().builds.at(0).sides.at(1).identical_code, true);

  write("k.cu", "__global__ void k() {}\nvoid launch() { k<<<1 + NEW, 1>>>(); }\n");
  EXPECT_THAT(duel(0, R"("source": "k.cu")").out, HasSubstr("only its host code differs"));
  EXPECT_EQ(checked().builds.at(0).sides.at(1).identical_code, false);
}

TEST_F(build, judges_no_limit_without_the_code_that_it_is_about) {
  write("k.cu", "__global__ void k(int* p) { *p = NEW; }\n");
  EXPECT_THAT(duel(4, R"("source": "k.cu", "flags": "-arch=compute_90", "limits": {"spills": 0})").err,
              HasSubstr("only PTX"));
  EXPECT_THAT(duel(4, R"("source": "k.cu", "flags": "-dlto", "limits": {"registers": 0})").err, HasSubstr("-dlto"));
  write("f.cpp", "int f() { return NEW; }\n");
  EXPECT_THAT(duel(4, R"("source": "f.cpp", "flags": "-flto", "limits": {"code_size": "9%"})").err, HasSubstr("-flto"));
  EXPECT_THAT(duel(4, R"("source": "f.cpp", "limits": {"registers": 0})").err, HasSubstr("no kernel"));

  write("libf.a", "old");
  write("sweep.json",
        R"({"source": "f.cpp", "flags": "-DNEW", "link": ["-L.", "-lf"], "limits": {"code_size": "9%"}})");
  commit();
  write("libf.a", "new");
  EXPECT_THAT(expect(4, {"build", "sweep.json", "--old", "main"}).err, HasSubstr("link different libraries"));
}

TEST_F(build, judges_each_architecture_with_the_functions_that_a_kernel_calls) {
  write("k.cu", R"(#if NEW && __CUDA_ARCH__ == 800
constexpr int live = 70;
#else
constexpr int live = 1;
#endif
__device__ __noinline__ void turn(volatile float* p) {
  float held[live];
  _Pragma("unroll") for (int i = 0; i < live; ++i) held[i] = p[i];
  _Pragma("unroll") for (int i = 0; i < live; ++i) p[i] = held[live - 1 - i];
}
__global__ void k(float* p) { turn(p); }
)");
  duel(1, R"("source": "k.cu", "limits": {"registers": 8},
      "flags": ["-rdc=true", "-gencode=arch=compute_80,code=sm_80", "-gencode=arch=compute_90,code=sm_90"])");
  const build_unit unit = checked().builds.at(0);
  EXPECT_EQ(unit.arch, "sm_80 sm_90");
  EXPECT_THAT(unit.sides.at(1).limits_exceeded, ::testing::ElementsAre(HasSubstr("k(float*) on sm_80 grew")));
  EXPECT_EQ(unit.sides[1].identical_code, false);
}

}  // namespace
}  // namespace kduel
