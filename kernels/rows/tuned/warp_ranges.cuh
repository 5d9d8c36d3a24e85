// How the tuned kernels share out rows: each warp takes a range of them, 32 at a time.
//
// Two things keep this form quick to compile. It includes no library header, and each kernel calls its predicate from
// one place, in a loop that is not unrolled. A comparator branches on what it loads, so more copies would not overlap.
#pragma once

#include "../on_gpu.cuh"

namespace kduel::kernels::rows {

using tuned_gpu = on_gpu<form::tuned>;

inline constexpr int warp_threads = 32;
inline constexpr int block_warps = block_threads / warp_threads;
inline constexpr unsigned all_lanes = 0xffffffffU;

__device__ inline int lane() { return threadIdx.x % warp_threads; }
__device__ inline int warp_in_grid() { return blockIdx.x * block_warps + threadIdx.x / warp_threads; }
__device__ inline unsigned lanes_below() { return (1U << lane()) - 1; }

/// A step is 32 consecutive rows.
struct warp_ranges {
  int rows;
  int steps;
  int steps_per_warp;
  int blocks;

  explicit warp_ranges(int row_count) : rows(row_count), steps(divide_up(rows, warp_threads)) {
    int ordinal = 0;
    int multiprocessors = 0;
    check(cudaGetDevice(&ordinal));
    check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, ordinal));
    // Whole waves whether 3, 4, 6 or 8 blocks are resident, and enough of them to even out rows of uneven cost.
    constexpr int blocks_per_multiprocessor = 24;
    steps_per_warp = rows == 0 ? 1 : divide_up(steps, multiprocessors * blocks_per_multiprocessor * block_warps);
    blocks = rows == 0 ? 1 : divide_up(steps, steps_per_warp * block_warps);
  }

  [[nodiscard]] __device__ int first_step() const { return warp_in_grid() * steps_per_warp; }
  [[nodiscard]] __device__ int end_step() const { return min(first_step() + steps_per_warp, steps); }
};

template <class... Parameters, class... Arguments>
void launch(device gpu, void (*kernel)(warp_ranges, Parameters...), warp_ranges ranges, Arguments... arguments) {
  kernel<<<ranges.blocks, block_threads, 0, gpu.stream()>>>(ranges, arguments...);
  check(cudaGetLastError());
}

/// Calls `take(step, lanes)` for each step of this warp, with the lanes whose rows pass. Returns how many rows passed.
template <class Predicate, class Take>
__device__ int vote_on_rows(warp_ranges ranges, Predicate predicate, Take take) {
  int passed = 0;
#pragma unroll 1
  for (int step = ranges.first_step(); step < ranges.end_step(); ++step) {
    const int row = step * warp_threads + lane();
    const unsigned lanes = __ballot_sync(all_lanes, row < ranges.rows && predicate(row));
    take(step, lanes);
    passed += __popc(lanes);
  }
  return passed;
}

/// Gives every thread the sum of what lane 0 of each warp passes. A kernel may call it once.
__device__ inline int sum_over_warps(int of_warp) {
  __shared__ int of_warps[block_warps];
  if (lane() == 0) { of_warps[threadIdx.x / warp_threads] = of_warp; }
  __syncthreads();
  int sum = 0;
  for (const int each : of_warps) { sum += each; }
  return sum;
}

}  // namespace kduel::kernels::rows
