#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

void launch_clamp(const float* in, float* out, std::int64_t count, cudaStream_t stream);

namespace {
at::Tensor non_negative(const at::Tensor& x) {
  TORCH_CHECK(x.is_cuda() && x.is_contiguous(), "expected a contiguous tensor on the GPU");
  at::Tensor out = at::empty_like(x);
  launch_clamp(x.const_data_ptr<float>(), out.mutable_data_ptr<float>(), x.numel(), c10::cuda::getCurrentCUDAStream());
  return out;
}
}  // namespace

TORCH_LIBRARY(clamp, library) { library.def("non_negative", non_negative); }
