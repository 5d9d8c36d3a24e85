// The argument that picks a form's algorithms, and the one algorithm that all forms share.
#pragma once

#include "forms.hpp"

#include <kduel/workload/errors.hpp>

namespace kduel::kernels::rows {

template <form Form>
struct on_gpu : device {
  static constexpr bool dispatches_on_host = Form != form::tuned;
};

inline constexpr int block_threads = 256;

constexpr int divide_up(int dividend, int divisor) { return dividend / divisor + (dividend % divisor != 0 ? 1 : 0); }

template <class Function, class T>
__global__ void __launch_bounds__(block_threads) tabulate_kernel(int count, Function function, T* results) {
  const unsigned index = blockIdx.x * block_threads + threadIdx.x;
  if (index < static_cast<unsigned>(count)) { results[index] = function(static_cast<int>(index)); }
}

/// The plain transform: results[i] = function(i).
template <class Function, class T>
void tabulate(device gpu, int count, Function function, T* results) {
  if (count == 0) { return; }
  tabulate_kernel<<<divide_up(count, block_threads), block_threads, 0, gpu.stream()>>>(count, function, results);
  check(cudaGetLastError());
}

}  // namespace kduel::kernels::rows
