// All that tells `fused`, `noinline` and `split` apart: how a function of the row number reaches a CUB algorithm.
#pragma once

#include "../on_gpu.cuh"

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace kduel::kernels::rows {

// By value, so that a small function travels in registers.
template <class Function>
__host__ __device__ __noinline__ auto call_outlined(Function function, int row) {
  return function(row);
}

template <class Function>
struct outlined {
  Function function;
  __host__ __device__ auto operator()(int row) const { return call_outlined(function, row); }
};

/// An iterator over function(0), ..., function(rows - 1).
template <form Form, class Function>
auto hand_over(on_gpu<Form> gpu, int rows, Function function) {
  if constexpr (Form == form::split) {
    auto* results = gpu.template scratch<decltype(function(0))>(rows);
    tabulate(gpu, rows, function, results);
    return results;
  } else if constexpr (Form == form::noinline) {
    return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), outlined<Function>{function});
  } else {
    return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), function);
  }
}

/// Calls a CUB algorithm twice: to learn how much temporary storage it needs, and to run. Unlike Thrust's front ends,
/// this neither allocates nor synchronises, so the times are those of the kernels.
template <class Algorithm>
void with_storage(device gpu, Algorithm algorithm) {
  std::size_t bytes = 0;
  check(algorithm(nullptr, bytes));
  check(algorithm(gpu.scratch(bytes), bytes));
}

}  // namespace kduel::kernels::rows
