// Calls the driver's own API through the runtime, so that kduel starts on a machine with no driver.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

namespace kduel::gpu {

template <class Function>
Function* driver_function(const char* name) {
  void* found = nullptr;
  if (cudaGetDriverEntryPointByVersion(name, &found, CUDA_VERSION, cudaEnableDefault) != cudaSuccess ||
      found == nullptr) {
    throw std::runtime_error(std::string("the NVIDIA driver has no ") + name);
  }
  return reinterpret_cast<Function*>(found);
}

/// The function of that name, looked up once.
#define KDUEL_DRIVER(name)                                                              \
  ([] {                                                                                 \
    static auto* const function = ::kduel::gpu::driver_function<decltype(name)>(#name); \
    return function;                                                                    \
  }())

inline void check_driver(CUresult status, const char* doing) {
  if (status == CUDA_SUCCESS) { return; }
  const char* words = "an unknown error";
  KDUEL_DRIVER(cuGetErrorString)(status, &words);
  throw std::runtime_error(std::string(words) + ", while " + doing);
}

}  // namespace kduel::gpu
