#include <cstdint>

namespace {
constexpr int threads = 256;

__global__ void clamp_each(const float* in, float* out, std::int64_t count) {
  const std::int64_t i = std::int64_t{blockIdx.x} * threads + threadIdx.x;
  if (i < count) { out[i] = fmaxf(in[i], 0); }
}
}  // namespace

void launch_clamp(const float* in, float* out, std::int64_t count, cudaStream_t stream) {
  clamp_each<<<count / threads + 1, threads, 0, stream>>>(in, out, count);
}
