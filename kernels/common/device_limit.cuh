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

/// Skips a variant whose scratch could not fit even if the GPU held nothing else.
inline void skip_if_beyond_the_card(std::size_t scratch_bytes) {
  static const std::size_t card_bytes = [] {  // asked once, since variants come here in every launch
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total));
    return total;
  }();
  if (scratch_bytes > card_bytes) { skip("it needs more scratch memory than the GPU has in all"); }
}

}  // namespace kduel::kernels
