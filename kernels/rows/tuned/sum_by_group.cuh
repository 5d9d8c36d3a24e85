// sum_by_group in one pass. A warp carries the open group's sum from step to step. Warps that share a group
// add to it atomically, in an order that varies, and so do the last bits of a real sum.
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

inline constexpr int no_label = -1;

/// The group that is open at the start of a step.
__device__ inline int label_at_step(warp_ranges ranges, const int* labels, int step) {
  return step < ranges.steps ? load(labels + step * warp_threads) : no_label;
}

/// Only a group in which a warp's range starts can be shared between warps. Clearing every sum, and adding to each
/// atomically, would lose to CUB where groups are of a row or two.
template <class T>
__global__ void __launch_bounds__(block_threads) clear_shared_kernel(warp_ranges ranges, const int* labels, T* sums) {
  const int warp = blockIdx.x * block_threads + threadIdx.x;
  const int label = label_at_step(ranges, labels, warp * ranges.steps_per_warp);
  if (label != no_label) { sums[label] = {}; }
}

template <class Term, class T>
__global__ void __launch_bounds__(block_threads)
    sum_by_group_kernel(warp_ranges ranges, const int* labels, Term term, T* sums) {
  const int end = ranges.end_step();
  const int last_row = min(end * warp_threads, ranges.rows) - 1;
  const int shared_with_previous = label_at_step(ranges, labels, ranges.first_step());
  const int shared_with_next = label_at_step(ranges, labels, end);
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
    if (closes && (label == shared_with_previous || label == shared_with_next)) {
      add_atomically(sums + label, sum);
    } else if (closes) {
      sums[label] = sum;
    }
    carried = from_lane(closes ? T{} : sum, warp_threads - 1);
  }
}

template <class Term, class T>
void sum_by_group(tuned_gpu gpu, int rows, grouping groups, Term term, T* sums) {
  const warp_ranges ranges(rows);
  const int clearing_blocks = divide_up(ranges.blocks * block_warps, block_threads);
  clear_shared_kernel<<<clearing_blocks, block_threads, 0, gpu.stream()>>>(ranges, groups.labels, sums);
  launch(gpu, sum_by_group_kernel<Term, T>, ranges, groups.labels, term, sums);
}

}  // namespace kduel::kernels::rows
