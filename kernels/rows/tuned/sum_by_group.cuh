// sum_by_group in one kernel. A warp carries the open group's sum from step to step, and adds it to the result where
// the group or the warp's range ends. The order of those additions varies, and with it the last bits of a real sum.
#pragma once

#include "../moments.hpp"
#include "warp_ranges.cuh"

namespace kduel::kernels::rows {

template <class T>
__device__ T from_lane(T value, int source) {
  return __shfl_sync(all_lanes, value, source);
}
__device__ inline tally from_lane(tally value, int source) {
  return {from_lane(value.sum, source), from_lane(value.count, source)};
}

template <class T>
__device__ void add_atomically(T* total, T value) {
  atomicAdd(total, value);
}
__device__ inline void add_atomically(tally* total, tally value) {
  atomicAdd(&total->sum, value.sum);
  atomicAdd(&total->count, value.count);
}

/// The sum of the values from lane `first` to this one.
template <class T>
__device__ T sum_from_lane(int first, T value) {
  for (int distance = 1; distance < warp_threads; distance *= 2) {
    const T earlier = from_lane(value, lane() - distance);
    if (lane() - distance >= first) { value = earlier + value; }
  }
  return value;
}

template <class Term, class T>
__global__ void __launch_bounds__(block_threads)
    sum_by_group_kernel(warp_ranges ranges, const int* labels, Term term, T* sums) {
  constexpr int no_label = -1;
  const int end = ranges.end_step();
  const int last_row = min(end * warp_threads, ranges.rows) - 1;
  T carried{};
#pragma unroll 1
  for (int step = ranges.first_step(); step < end; ++step) {
    const int row = step * warp_threads + lane();
    const int label = row <= last_row ? load(labels + row) : no_label;
    const int next_label = row < last_row ? load(labels + row + 1) : no_label;
    T sum{};
    if (row <= last_row) { sum = term(row); }
    if (lane() == 0) { sum = carried + sum; }

    const bool closes = label != next_label;
    sum = sum_from_lane(warp_threads - __clz(__ballot_sync(all_lanes, closes) & lanes_below()), sum);
    if (closes) { add_atomically(sums + label, sum); }
    carried = from_lane(closes ? T{} : sum, warp_threads - 1);
  }
}

template <class Term, class T>
void sum_by_group(tuned_gpu gpu, int rows, grouping groups, Term term, T* sums) {
  if (rows == 0) { return; }
  check(cudaMemsetAsync(sums, 0, groups.count * sizeof(T), gpu.stream()));
  launch(gpu, sum_by_group_kernel<Term, T>, warp_ranges(rows), groups.labels, term, sums);
}

}  // namespace kduel::kernels::rows
