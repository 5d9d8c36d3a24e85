// select_rows, split at one bit a row: a kernel marks and counts, and a second writes out the marked rows.
#pragma once

#include "warp_ranges.cuh"

namespace kduel::kernels::rows {

struct marks {
  unsigned* lanes_of_step;
  int* count_of_warp;
  int* count_of_block;
};

template <class Predicate>
__global__ void __launch_bounds__(block_threads) mark_kernel(warp_ranges ranges, Predicate predicate, marks marked) {
  const int of_warp = vote_on_rows(ranges, predicate, [=](int step, unsigned lanes) {
    if (lane() == 0) { marked.lanes_of_step[step] = lanes; }
  });
  const int of_block = sum_over_warps(of_warp);
  if (lane() == 0) { marked.count_of_warp[warp_in_grid()] = of_warp; }
  if (threadIdx.x == 0) { marked.count_of_block[blockIdx.x] = of_block; }
}

__device__ inline int sum_over_lanes(int of_lane) {
  for (int distance = 1; distance < warp_threads; distance *= 2) {
    of_lane += __shfl_xor_sync(all_lanes, of_lane, distance);
  }
  return of_lane;
}

/// Each block adds up the few thousand counts before it, which costs less than launching a scan.
__device__ inline int marks_before_warp(marks marked) {
  const int warp = blockIdx.x * block_warps + lane();
  const int of_earlier_warp = warp < warp_in_grid() ? marked.count_of_warp[warp] : 0;
  int of_earlier_blocks = 0;
  for (unsigned block = threadIdx.x; block < blockIdx.x; block += block_threads) {
    of_earlier_blocks += marked.count_of_block[block];
  }
  return sum_over_warps(sum_over_lanes(of_earlier_blocks)) + sum_over_lanes(of_earlier_warp);
}

static __global__ void __launch_bounds__(block_threads)
    write_marked_kernel(warp_ranges ranges, marks marked, int* selected, int* count) {
  int written = marks_before_warp(marked);
  const int end = ranges.end_step();
  for (int first = ranges.first_step(); first < end; first += warp_threads) {
    // One load fetches the marks of 32 steps.
    const unsigned fetched = first + lane() < end ? marked.lanes_of_step[first + lane()] : 0;
#pragma unroll 1
    for (int step = first; step < min(first + warp_threads, end); ++step) {
      const unsigned lanes = __shfl_sync(all_lanes, fetched, step - first);
      if ((lanes >> lane() & 1U) != 0) {
        selected[written + __popc(lanes & lanes_below())] = step * warp_threads + lane();
      }
      written += __popc(lanes);
    }
  }
  if (blockIdx.x == gridDim.x - 1 && threadIdx.x == block_threads - 1) { *count = written; }
}

template <class Predicate>
void select_rows(tuned_gpu gpu, int rows, Predicate predicate, int* selected, int* count) {
  const warp_ranges ranges(rows);
  const marks marked{gpu.scratch<unsigned>(ranges.steps), gpu.scratch<int>(ranges.blocks * block_warps),
                     gpu.scratch<int>(ranges.blocks)};
  launch(gpu, mark_kernel<Predicate>, ranges, predicate, marked);
  launch(gpu, write_marked_kernel, ranges, marked, selected, count);
}

}  // namespace kduel::kernels::rows
