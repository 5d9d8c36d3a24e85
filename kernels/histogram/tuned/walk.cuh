// The order in which a thread of the shared path takes its vectors.
#pragma once

#include "block.cuh"

namespace tuned_histogram::detail {

/// Some multiprocessors read faster than others, so with fixed shares a long input ends 2% late. Instead warps draw
/// tickets for their next tile. Warp w of every block draws from dispenser w, which needs no barrier and no hot
/// address.
class walk {
 public:
  /// Without `dispensers`, the peers of a slice take fixed shares.
  __device__ walk(u32* dispensers, u32 peer, u32 peers)
      : dispenser_(dispensers == nullptr ? nullptr : dispensers + threadIdx.x / warp_threads * dispenser_words),
        peers_(peers),
        ticket_(peer - peers),
        in_tile_(threadIdx.x / thread_step * thread_step * vectors_in_flight + threadIdx.x % thread_step),
        stride_(dispensers == nullptr ? peers * blockDim.x : thread_step),
        index_(dispensers == nullptr ? peer * blockDim.x + threadIdx.x : index_in(peer)) {}

  /// This step's vectors are index, index + stride, ...
  [[nodiscard]] __device__ u32 index() const { return index_; }
  [[nodiscard]] __device__ u32 stride() const { return stride_; }

  /// The same for a whole warp.
  [[nodiscard]] __device__ bool before(u32 end) const { return index_ - threadIdx.x % warp_threads < end; }

  /// A ticket is drawn one step before it is used, so nothing waits for it.
  __device__ void advance() {
    if (dispenser_ == nullptr) {
      index_ += vectors_in_flight * stride_;
      return;
    }
    index_ = index_in(2 * peers_ + __shfl_sync(all_lanes, ticket_, 0));
    if (threadIdx.x % warp_threads == 0) { ticket_ = atomicAdd(dispenser_, 1U); }
  }

 private:
  [[nodiscard]] __device__ u32 index_in(u32 tile) const { return tile * vectors_in_flight * blockDim.x + in_tile_; }

  u32* dispenser_;
  u32 peers_;
  u32 ticket_;  // counts from the third round of tiles, since the first two are dealt out
  u32 in_tile_;
  u32 stride_;
  u32 index_;
};

}  // namespace tuned_histogram::detail
