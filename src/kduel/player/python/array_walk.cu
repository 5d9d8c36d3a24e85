#include <kduel/player/python/array_walk.hpp>

#include <kduel/workload/errors.hpp>

#include <algorithm>

namespace kduel::python {

namespace {
constexpr std::int64_t threads = 256;
constexpr std::int64_t most_blocks = 4096;

__global__ void kduel_walk_array(const __grid_constant__ array_walk walk) {
  for (std::int64_t i = blockIdx.x * threads + threadIdx.x; i < walk.count; i += gridDim.x * threads) { walk.move(i); }
}
}  // namespace

void walk_on_device(CUstream_st* stream, const array_walk& walk) {
  const std::size_t bytes = walk.count * walk.to_size;
  if (!walk.is_flat()) {
    kduel_walk_array<<<std::min(most_blocks, (walk.count - 1) / threads + 1), threads, 0, stream>>>(walk);
    check(cudaGetLastError());
  } else if (walk.from != nullptr) {
    check(cudaMemcpyAsync(walk.to, walk.from, bytes, cudaMemcpyDeviceToDevice, stream));
  } else {
    check(cudaMemsetAsync(walk.to, walk.pattern, bytes, stream));
  }
}

}  // namespace kduel::python
