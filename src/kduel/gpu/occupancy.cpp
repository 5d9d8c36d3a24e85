#include <kduel/gpu/occupancy.hpp>

#include <kduel/workload/errors.hpp>

#include <cuda_occupancy.h>
#include <cuda_runtime_api.h>

#include <cmath>

namespace kduel::gpu {

double occupancy_of(const work_shape& kernel) {
  static const cudaOccDeviceProp card = [] {
    int device = 0;
    cudaDeviceProp properties{};
    check(cudaGetDevice(&device));
    check(cudaGetDeviceProperties(&properties, device));
    return cudaOccDeviceProp(properties);
  }();
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = card.maxThreadsPerBlock;
  function.numRegs = static_cast<int>(kernel.registers);
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;  // it ran, so it was allowed its shared memory
  function.maxDynamicSharedSizeBytes = card.sharedMemPerBlockOptin;
  function.numBlockBarriers = 1;
  const cudaOccDeviceState state;
  cudaOccResult fits{};
  const double threads = volume(kernel.block);
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&fits, &card, &function, &state, static_cast<int>(threads),
                                              kernel.shared_bytes) != CUDA_OCC_SUCCESS) {
    return 0;
  }
  return fits.activeBlocksPerMultiprocessor * std::ceil(threads / card.warpSize) * card.warpSize /
         card.maxThreadsPerMultiprocessor;
}

}  // namespace kduel::gpu
