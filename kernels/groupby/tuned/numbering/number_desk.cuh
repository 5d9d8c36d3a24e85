// Hands out consecutive numbers from a global counter, with one atomic for all the warps of a block that are waiting.
// One address in L2 takes under a billion atomics a second: too few for every warp to go there itself.
#pragma once

#include "../primitives.cuh"

#include <cuda/atomic>

namespace tuned_groupby::detail {

/// Lies in shared memory.
class alignas(16) number_desk {
 public:
  /// A whole block calls it, and then passes a barrier.
  __device__ void open() { fill(reinterpret_cast<u32*>(this), sizeof(*this) / 4, 0U, threadIdx.x, blockDim.x); }

  /// Returns the first of `count` numbers. A whole warp calls it.
  __device__ u32 take(u32* counter, u32 count) {
    const u32 warp = threadIdx.x / warp_size;
    bool first_in_line = false;
    if (lane() == 0) {
      atomicExch(wanted_ + warp, count);
      first_in_line = ordered(waiting_).fetch_or(1U << warp, cuda::memory_order_release) == 0;
    }
    if (__any_sync(all_lanes, first_in_line) != 0) { serve(counter); }
    u32 granted = 0;
    while (lane() == 0 && (granted = atomicExch(granted_ + warp, 0)) == 0) { __nanosleep(pause_ns); }
    return __shfl_sync(all_lanes, granted, 0) - 1;
  }

 private:
  // In place of fences: with one of those anywhere in a kernel, every global atomic in it is made to send a reply.
  using ordered = cuda::atomic_ref<u32, cuda::thread_scope_block>;
  static constexpr u32 pause_ns = 40;  // short beside the trip to L2 that is being waited for

  /// The line grows while the one before it is served. Lane w acts for warp w.
  __device__ void serve(u32* counter) {
    u32 line = 0;
    if (lane() == 0) {
      while (atomicExch(&busy_, 1) != 0) { __nanosleep(pause_ns); }
      line = ordered(waiting_).exchange(0, cuda::memory_order_acquire);
    }
    __syncwarp();
    const bool in_line = has_bit(__shfl_sync(all_lanes, line, 0), lane());
    const u32 count = in_line ? atomicExch(wanted_ + lane(), 0) : 0;
    const u32 first = take_together(counter, count);
    if (in_line) { ordered(granted_[lane()]).store(first + 1, cuda::memory_order_release); }
    if (lane() == 0) { atomicExch(&busy_, 0); }
  }

  u32 wanted_[warp_size];
  u32 granted_[warp_size];  // one more than the first number, or 0
  u32 waiting_;             // a bit for each warp
  u32 busy_;
};

}  // namespace tuned_groupby::detail
