// Runs every form on the GPU.
#include <cuda_runtime.h>

#include "../../common/gpu_test.cuh"
#include "../forms.hpp"
#include "runner.hpp"

namespace kduel::kernels::rows {
namespace {

template <form Form>
class gpu_runner final : public runner, abi::context {
  void* allocate(std::size_t bytes) override { return blocks_.emplace_back(bytes).data(); }

  void copy(void* to, const void* from, std::size_t bytes) override {
    check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  }

  void run(const any_task& task) override {
    std::visit([&](const auto& chosen) { enqueue<Form>(device(*this), chosen); }, task);
    check(cudaDeviceSynchronize());
  }

  void* scratch(std::size_t bytes) override { return allocate(bytes); }
  void* state(std::size_t) override { refuse("no form keeps state"); }
  void note(abi::text, abi::value) override {}
  void set_used(int, std::size_t) override {}
  void in_parallel(std::size_t count, void (*work)(void*, std::size_t, std::size_t), void* object) override {
    work(object, 0, count);
  }

  std::vector<device_array<std::uint8_t>> blocks_;
};

template <form Form>
std::unique_ptr<runner> make_on_gpu() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) { return nullptr; }
  return std::make_unique<gpu_runner<Form>>();
}

const auto every_form =
    testing::Values(subject{"fused", make_on_gpu<form::fused>}, subject{"noinline", make_on_gpu<form::noinline>},
                    subject{"split", make_on_gpu<form::split>}, subject{"tuned", make_on_gpu<form::tuned>});

INSTANTIATE_TEST_SUITE_P(gpu, rows_known_answer, every_form);
INSTANTIATE_TEST_SUITE_P(gpu, rows_agreement, every_form);

using rows_tuned = gpu_test;

// Smaller tables give each warp a single step, so nothing is carried and no marks are fetched twice.
TEST_F(rows_tuned, warps_take_many_steps) {
  int multiprocessors = 0;
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  integers keys(multiprocessors * 210'001);
  label_runs(keys, 3, 1);
  const sample input = generated_sample(leaf(type_id::i8), keys, {.null_fraction = 0.1, .ordered = false}, 1);
  label_runs(keys, 700, 2);
  const auto tested = make_on_gpu<form::tuned>();
  EXPECT_EQ(tested->unique(input, keep_rule::last), make_reference()->unique(input, keep_rule::last));
  EXPECT_TRUE(agree(tested->group_m2(input, keys), make_reference()->group_m2(input, keys)));
}

}  // namespace
}  // namespace kduel::kernels::rows
