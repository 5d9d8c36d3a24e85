// count_rows, any_row and all_rows: one kernel each, in which a block touches the result at most once.
#pragma once

#include "warp_ranges.cuh"

namespace kduel::kernels::rows {

template <class Predicate>
__device__ int count_in_block(warp_ranges ranges, Predicate predicate) {
  return sum_over_warps(vote_on_rows(ranges, predicate, [](int, unsigned) {}));
}

template <class Predicate>
__global__ void __launch_bounds__(block_threads) count_kernel(warp_ranges ranges, Predicate predicate, int* count) {
  const int passed = count_in_block(ranges, predicate);
  if (threadIdx.x == 0) { atomicAdd(count, passed); }
}

template <class Predicate>
void count_rows(tuned_gpu gpu, int rows, Predicate predicate, int* count) {
  check(cudaMemsetAsync(count, 0, sizeof(int), gpu.stream()));
  launch(gpu, count_kernel<Predicate>, warp_ranges(rows), predicate, count);
}

template <bool Sought, class Predicate>
__global__ void __launch_bounds__(block_threads) seek_kernel(warp_ranges ranges, Predicate predicate, bool* answer) {
  const int found = count_in_block(ranges, [=](int row) { return predicate(row) == Sought; });
  if (threadIdx.x == 0 && found != 0) { *answer = Sought; }
}

/// The answer is `Sought` if the predicate says so of any row. Like the other forms, it visits every row regardless.
template <bool Sought, class Predicate>
void seek(tuned_gpu gpu, int rows, Predicate predicate, bool* answer) {
  check(cudaMemsetAsync(answer, Sought ? 0 : 1, sizeof(bool), gpu.stream()));
  launch(gpu, seek_kernel<Sought, Predicate>, warp_ranges(rows), predicate, answer);
}

template <class Predicate>
void any_row(tuned_gpu gpu, int rows, Predicate predicate, bool* answer) {
  seek<true>(gpu, rows, predicate, answer);
}

template <class Predicate>
void all_rows(tuned_gpu gpu, int rows, Predicate predicate, bool* answer) {
  seek<false>(gpu, rows, predicate, answer);
}

}  // namespace kduel::kernels::rows
