#pragma once

#include <kduel/workload.hpp>

namespace kduel::kernels {

/// An attribute of the current GPU.
inline unsigned device_limit(cudaDeviceAttr attribute) {
  int device = 0;
  int limit = 0;
  check(cudaGetDevice(&device));
  check(cudaDeviceGetAttribute(&limit, attribute, device));
  return limit;
}

}  // namespace kduel::kernels
