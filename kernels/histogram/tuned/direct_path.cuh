// The path for few samples in many bins: global atomics, behind a cache in shared memory. The first bin to reach a slot
// keeps it, so the common bins of a skewed input, whose atomics would queue at one address, stay in the block.
#pragma once

#include "block.cuh"

namespace tuned_histogram::detail {

inline constexpr u32 direct_threads = 512;

template <class Sample, class Rule>
__global__ __launch_bounds__(direct_threads) void count_directly(input<Sample> in, Rule rule, output out) {
  constexpr u32 vacant = ~0U;
  __shared__ u32 owners[direct_cache_slots];
  __shared__ u32 counts[direct_cache_slots];
  block_fill(owners, direct_cache_slots, vacant);
  block_fill(counts, direct_cache_slots, 0);
  __syncthreads();
  wait_for_previous_kernel();

  for (u32 i = blockIdx.x * blockDim.x + threadIdx.x; i < in.count; i += gridDim.x * blockDim.x) {
    const u32 channel = i % in.channels;
    if (channel >= in.active_channels) { continue; }
    const u32 bin = rule(in.samples[i]);
    if (bin == out.bins) { continue; }
    const u32 index = channel * out.bins + bin;
    const u32 slot = __umulhi(index * 0x9e3779b1U, direct_cache_slots);
    const u32 owner = atomicCAS(owners + slot, vacant, index);
    if (owner == vacant || owner == index) {
      atomicAdd(counts + slot, 1U);
    } else {
      out.add(index, 1);
    }
  }
  __syncthreads();
  for (u32 slot = threadIdx.x; slot < direct_cache_slots; slot += blockDim.x) {
    if (counts[slot] != 0) { out.add(owners[slot], counts[slot]); }
  }
}

}  // namespace tuned_histogram::detail
