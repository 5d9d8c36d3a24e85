// A loop over indices on the device, for the code that is not timed.
#pragma once

#include "query.hpp"

namespace kduel::kernels::groupby {

template <class Action>
__global__ void for_each_index(u32 count, const __grid_constant__ Action action) {
  const u32 index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) { action(index); }
}

template <class Action>
void for_each_on_device(cudaStream_t stream, u32 count, const Action& action) {
  constexpr u32 threads = 256;
  if (count > 0) { for_each_index<<<(count + threads - 1) / threads, threads, 0, stream>>>(count, action); }
}

}  // namespace kduel::kernels::groupby
