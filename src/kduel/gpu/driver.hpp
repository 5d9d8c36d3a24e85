// Looks up the driver's own API at run time, so that kduel starts on a machine with no driver.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <stdexcept>
#include <string>

// The driver may be newer than the toolkit, and have these although the header does not.
#if CUDA_VERSION < 12050
extern "C" CUresult cuCtxRecordEvent(CUcontext context, CUevent event);
extern "C" CUresult cuCtxWaitEvent(CUcontext context, CUevent event);
#endif

namespace kduel::gpu {

/// Null if the driver lacks it. The runtime's own look-up would hide whatever is newer than the toolkit.
inline void* driver_symbol(const char* name) {
  static void* const driver = ::dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  return driver != nullptr ? ::dlsym(driver, name) : nullptr;
}

template <class Function>
Function* driver_function(const char* name) {
  void* found = driver_symbol(name);
  if (found == nullptr) { throw std::runtime_error(std::string("the NVIDIA driver has no ") + name); }
  return reinterpret_cast<Function*>(found);
}

/// The function of that name, looked up once. A call of the runtime must have started the driver before.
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
