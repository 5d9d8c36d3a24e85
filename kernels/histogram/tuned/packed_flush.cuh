// A cheaper end for the shared path when its counters are many. Memory stands idle while blocks flush, and L2 charges
// by the byte, so small counts are first summed as 16-bit halves of words in scratch. A short kernel then widens them.
#pragma once

#include "block.cuh"

namespace tuned_histogram::detail {

/// Laid out like a block's counters: for each channel, its bins and a spare.
struct packed_counts {
  u32* words;
  u32 count;  // at most 64 a thread

  __device__ static void add(const output& out, u32 index, u32 count) {
    const u32 row = out.bins + 1;
    const u32 channel = (index >= row) + (index >= 2 * row) + (index >= 3 * row);  // a division would show in the time
    if (count != 0 && index - channel * row != out.bins) { out.add(index - channel, count); }
  }

  __device__ void flush(const u32* counters, const output& out) const {
    const u32 most = 0xffffU / gridDim.x;  // so that the sum over all blocks cannot carry
    const auto small = [=](u32 value) { return value <= most ? value : 0; };
    u64 large = 0;  // a bit for each of this thread's words that has a count too large to pack
    u64 bit = 1;
#pragma unroll 4
    for (u32 i = threadIdx.x; i < count; i += blockDim.x, bit *= 2) {
      const uint2 pair = reinterpret_cast<const uint2*>(counters)[i];
      const u32 word = small(pair.x) | small(pair.y) << 16U;
      if (word != 0) { atomicAdd(words + i, word); }
      large |= max(pair.x, pair.y) > most ? bit : 0;
    }
    for (; large != 0; large &= large - 1) {
      const u32 first = 2 * (threadIdx.x + (__ffsll(static_cast<long long>(large)) - 1) * blockDim.x);
      for (u32 i = first; i < first + 2; ++i) { add(out, i, counters[i] - small(counters[i])); }
    }
  }
};

/// A template, so that several files of one program may include it.
template <class Packed>
__global__ void widen_counts(Packed packed, output out) {
  wait_for_previous_kernel();
  const u32 i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= packed.count) { return; }
  const u32 word = packed.words[i];
  Packed::add(out, 2 * i, word & 0xffffU);
  Packed::add(out, 2 * i + 1, word >> 16U);
}

}  // namespace tuned_histogram::detail
