// What one block learns about the keys from some scattered rows, while the others clear the key table. It numbers the
// keys that it saw, the most frequent first, so that those get the best places in shared memory.
#pragma once

#include "../columns.cuh"
#include "forecast.hpp"

namespace tuned_groupby::detail {

/// Lies in shared memory.
class alignas(16) key_sample {
 public:
  /// A whole block calls it. With `Naming`, the sampled keys become the first groups.
  template <bool Naming, class Keys>
  __device__ sightings draw(const Keys& keys, u32 most_threads) {
    // Each thread has a stretch of its own, so that no row is drawn twice. Its rows are adjacent, since one
    // multiprocessor can have only so many loads in flight.
    const u32 threads = min(min(most_threads, blockDim.x), divide_up(keys.rows, each));
    const range stretch = range{0, divide_up(keys.rows, each)}.part(threadIdx.x, max(threads, 1U));
    const u32 first = threadIdx.x < threads
                          ? (stretch.begin + __umulhi(hash(threadIdx.x), stretch.end - stretch.begin)) * each
                          : nowhere;
    const auto batch = keys.template load<each>(first);
    // One row more, or runs whose length is a multiple of four might never be seen to end.
    const auto next = keys.of_row(min(first + each, keys.rows - 1));
    const auto later = keys.of_row(min(first + run_rows, keys.rows - 1));
    fill(reinterpret_cast<uint4*>(this), sizeof(*this) / sizeof(uint4), {}, threadIdx.x, blockDim.x);

    u32 changes = 0;
#pragma unroll
    for (int i = 1; i < each; ++i) { changes |= batch[i] != batch[i - 1] ? 1U << i : 0; }
    const u32 present = batch.present(keys.rows);
    const u32 in_runs = __syncthreads_count(threadIdx.x < threads && later == batch[0]);
    u32 at[each];
    const u32 entered = tally(batch, present & (changes | 1U), at);
    atomicAdd(&changes_, __popc(changes) + (threadIdx.x < threads && next != batch[each - 1] ? 1 : 0));
    __syncthreads();

    u32 ranks[each];
    u32 places[each];
#pragma unroll
    for (int i = 0; i < each; ++i) { ranks[i] = has_bit(entered, i) ? rank_of(slots_[at[i]] & most_times) : no_rank; }
#pragma unroll
    for (u32 rank = 0; rank < no_rank; ++rank) {
      u32 mine = 0;
#pragma unroll
      for (const u32 own : ranks) { mine += own == rank ? 1 : 0; }
      u32 place = take_together(ranked_ + rank, mine);
#pragma unroll
      for (int i = 0; i < each; ++i) {
        if (ranks[i] == rank) { places[i] = place++; }
      }
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < each; ++i) {
      if (Naming && ranks[i] != no_rank) { keys.name_group(ranked_before(ranks[i]) + places[i], batch[i]); }
    }
    return {.keys = ranked_before(no_rank),
            .frequent = ranked_[0],
            .seen_twice = ranked_[rank_of(2)],
            .seen_once = ranked_[rank_of(1)],
            .neighbours = threads * each,
            .changes = changes_,
            .scattered = in_runs < threads / 2};
  }

 private:
  static constexpr int each = 4;       // rows a thread, which one load of 4-byte keys gives
  static constexpr u32 run_rows = 16;  // equal keys this far apart are taken for a run
  static constexpr u32 nowhere = 1U << 31U;
  static constexpr u32 slot_bits = 13;  // twice the sampled rows
  static constexpr u32 most_times = (1U << slot_bits) - 1;
  static constexpr u32 no_rank = 4;

  /// From 16 sightings on, a key has 0.4% of the rows: about what one address in L2 can take.
  __device__ static u32 rank_of(u32 times) { return times >= 16 ? 0 : 4 - min(times, 3U); }

  [[nodiscard]] __device__ u32 ranked_before(u32 rank) const {
    u32 keys = 0;
#pragma unroll
    for (u32 higher = 0; higher < no_rank; ++higher) { keys += higher < rank ? ranked_[higher] : 0; }
    return keys;
  }

  /// Counts a sighting for each bit of `pending`, and returns the bits of those that were the first. Keys are told
  /// apart by their hashes, so two may pass for one; the other is then numbered later, like any that the sample missed.
  template <class Batch>
  __device__ u32 tally(const Batch& batch, u32 pending, u32 (&at)[each]) {
    u32 tags[each];
#pragma unroll
    for (int i = 0; i < each; ++i) {
      tags[i] = hash(batch[i]) << slot_bits;
      at[i] = hash(batch[i]) >> (32 - slot_bits);
    }
    u32 entered = 0;
    // The lanes keep in step, or a warp would take their probes one after another.
    for (u32 step = 1; __any_sync(all_lanes, pending != 0) != 0; ++step) {
      u32 seen[each];
#pragma unroll
      for (int i = 0; i < each; ++i) {
        seen[i] = has_bit(pending, i) ? *static_cast<volatile u32*>(slots_ + at[i]) : 1;
      }
#pragma unroll
      for (int i = 0; i < each; ++i) {
        if (seen[i] == 0) { seen[i] = atomicCAS(slots_ + at[i], 0, tags[i] | 1U); }
      }
#pragma unroll
      for (int i = 0; i < each; ++i) {
        const bool again = has_bit(pending, i) && seen[i] != 0 && (seen[i] ^ tags[i]) <= most_times;
        if (again) { atomicAdd(slots_ + at[i], 1); }
        entered |= seen[i] == 0 ? 1U << i : 0;
        pending &= again || seen[i] == 0 ? ~(1U << i) : ~0U;
        at[i] = has_bit(pending, i) ? (at[i] + step) & most_times : at[i];
      }
    }
    return entered;
  }

  u32 slots_[1U << slot_bits];  // the rest of a key's hash, above the times that it was seen
  u32 ranked_[no_rank];
  u32 changes_;
};

}  // namespace tuned_groupby::detail
