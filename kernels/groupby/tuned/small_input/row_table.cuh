// A hash table, in shared or global memory, that elects one row for each key. An entry is complete as soon as it is
// claimed, so nobody waits for anybody.
#pragma once

#include "../primitives.cuh"

namespace tuned_groupby::detail {

constexpr u32 no_row = ~0U;

template <class Word>
struct candidate {
  u32 row;  // `no_row` is skipped
  Word key;
};

/// An entry is 0, or a row plus one under some bits of its key's hash, which spare most comparisons of keys.
struct row_table {
  u32* entries;
  u32 slots;  // a power of two, and more than there are keys
  u32 rows;

  __device__ void clear(u32 thread, u32 threads) const {
    fill(reinterpret_cast<uint4*>(entries), divide_up(slots, 4), {}, thread, threads);
  }

  /// Enters `offer(i)` for each i below `count`, and calls `elected(i, row, entered)` with the row that its key has.
  /// A whole block calls it. From `look_from` on, a load goes before the atomic: that takes longer, but forms no queue.
  template <class Offer, class KeyOf, class Elected>
  __device__ void elect(u32 count, u32 look_from, Offer offer, KeyOf key_of, Elected elected) const {
    const u32 row_bits = 32 - __clz(static_cast<int>(rows));
    // One flat loop, so that a lane with a long probe does not hold up the next keys of the others.
    for (u32 i = threadIdx.x, probes = 0; i < count;) {
      const auto [row, key] = offer(i);
      bool done = row == no_row;
      if (!done) {
        const u32 hashed = hash(key);
        const u32 tag = hashed << row_bits;
        u32* const at = entries + ((__umulhi(hashed, slots) + probes * (probes + 1) / 2) & (slots - 1));
        u32 seen = i >= look_from ? *static_cast<volatile u32*>(at) : 0;
        if (seen == 0) { seen = atomicCAS(at, 0, tag | (row + 1)); }
        const u32 holder = seen == 0 ? row : (seen ^ tag) - 1;
        done = seen == 0 || (holder < rows && key_of(holder) == key);
        if (done) { elected(i, holder, seen == 0); }
      }
      i += done ? blockDim.x : 0;
      probes = done ? 0 : probes + 1;
    }
  }
};

}  // namespace tuned_groupby::detail
