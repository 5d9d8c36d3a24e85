// `kduel build`, and limits on what a change costs to compile. None of it needs a GPU.
#include "testing/repository.hpp"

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

  if (!checked().notices.empty()) { GTEST_SKIP() << checked().notices.front(); }
  EXPECT_EQ(commented.identical_code, true);
  EXPECT_EQ(spilling.identical_code, false);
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

}  // namespace
}  // namespace kduel
