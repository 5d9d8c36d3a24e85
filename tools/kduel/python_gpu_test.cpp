// Python workloads on a GPU, with PyTorch, Triton and CuPy.
#include "testing/python_project.hpp"

namespace kduel {
namespace {

using ::testing::StartsWith;

class python_on_gpu : public python_project {
 protected:
  void SetUp() override { need_python("import cupy, torch, triton; assert torch.cuda.is_available()"); }

  void run_example(const char* name) {
    expect(0, {"run", example(name), "--budget", "0.1", "-o", "r.json"});
    for (const auto& one : load().cases) {
      EXPECT_TRUE(one.sides.at(1).paired);
      EXPECT_FALSE(one.sides.at(1).launched.empty());
    }
  }
};

TEST_F(python_on_gpu, runs_the_example_of_the_readme) { run_example("rms_norm.py"); }
TEST_F(python_on_gpu, runs_the_triton_example) { run_example("swiglu.py"); }
TEST_F(python_on_gpu, runs_the_cupy_example) { run_example("transpose.py"); }

TEST_F(python_on_gpu, builds_an_extension_for_each_revision) {
  fs::copy(example("extension"), folder, fs::copy_options::recursive);
  commit();
  std::string kernel = read("clamp/clamp.cu");
  write("clamp/clamp.cu", kernel.replace(kernel.find("threads = 256"), 13, "threads = 32"));
  expect(1, {"gate", "sweep.json", "--old", "main", "-o", "r.json"});
  EXPECT_EQ(load().cases.at(0).sides.at(1).paired.value().verdict, verdict::slower);
}

TEST_F(python_on_gpu, lets_no_shortcut_be_faster) {
  write("bench.py", R"py(import kduel, torch
w = kduel.Workload("w")
w.inputs(lambda: torch.rand(1 << 24, device="cuda"))
kept = {}
@w.variant
def right(x): return 2 * x
@w.variant
def other_shape(x): return 2 * x[:-1]
@w.variant
def changes_input(x): return x.mul_(2)
@w.variant(setup=lambda x: kept.update(answer=2 * x))
def returns_the_last(x): return kept["answer"]
@w.variant(setup=lambda x: (2 * x).numel() and None)
def empty_that_held_it(x): return torch.empty_like(x)
@w.variant(setup=lambda x: (x, torch.cuda.Stream()))
def on_a_side_stream(x, stream):
    with torch.cuda.stream(stream):
        return 2 * x
@w.variant(setup=lambda x: x.cpu())
def on_the_host(x): return 2 * x
)py");
  run_bench(3);
  for (const char* label : {"other_shape", "changes_input", "returns_the_last", "empty_that_held_it"}) {
    EXPECT_THAT(fate_of(label), StartsWith("wrong")) << label;
  }
  const case_result only = load().cases.at(0);
  EXPECT_NEAR(only.find_side("on_a_side_stream")->paired.value().speedup, 1, 0.03);
  EXPECT_NE(only.find_side("on_a_side_stream")->paired.value().verdict, verdict::faster);
  EXPECT_EQ(only.find_side("on_the_host")->paired.value().verdict, verdict::slower);
}

TEST_F(python_on_gpu, moves_arrays_of_any_layout_between_frameworks_and_places) {
  write("bench.py", R"py(import cupy, kduel, torch
w = kduel.Workload("w")
@w.inputs
def mixed():
    x = torch.randint(100, (300, 65), device="cuda").half()
    return x[:, 1::2].requires_grad_(), torch.tensor(3), cupy.random.rand(7)[::-1], torch.zeros(5, device="cuda")
w.in_place("total")
w.accept(lambda given, right, *inputs: (abs(given) == abs(right)).all(), output=1)
def work(x, factor, y, total, sign):
    assert x.requires_grad and x.data_ptr() % 256 == 2 and x.stride() == (65, 2) and not factor.is_cuda
    total += 1
    return (x * factor).t(), sign * y
@w.reference
def on_the_host(x, factor, y, total):
    product, y = work(x, factor, y, total, 1)
    return product.double().cpu(), y.get()
w.variant(lambda *inputs: work(*inputs, -1), name="accepted")
w.variant(lambda *inputs: work(*inputs, 2), name="rejected")
)py");
  run_bench(3);
  EXPECT_EQ(fate_of("accepted"), "ok");
  EXPECT_THAT(fate_of("rejected"), HasSubstr("its own check rejects it"));
}

}  // namespace
}  // namespace kduel
