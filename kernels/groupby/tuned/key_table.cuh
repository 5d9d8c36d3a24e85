// A hash table in global memory that numbers keys from 1 as they first appear. Number 0 means "no group".
#pragma once

#include "primitives.cuh"

namespace tuned_groupby::detail {

/// An entry is free or not by its number, so no key has to be set aside as a marker.
template <class Word>
struct alignas(2 * sizeof(Word)) entry {
  Word key;
  u32 number;
};

constexpr u32 vacant = 0;
constexpr u32 claimed = ~0U;

__device__ inline u32 hash(u64 key) {
  key *= 0x9e3779b97f4a7c15ULL;
  return (static_cast<u32>(key >> 32U) ^ (static_cast<u32>(key) >> 15U)) * 0x85ebca6bU;
}

// An entry is read and written whole, in one relaxed access. A load at block scope may be served by L1, which spares
// L2 the frequent keys; it can only be out of date in showing an entry that has no number yet.
__device__ inline entry<u32> read_entry(const entry<u32>* at, bool fresh) {
  u64 bits = 0;
  if (fresh) {  // NOLINT(bugprone-branch-clone): the scopes differ
    asm volatile("ld.relaxed.gpu.global.b64 %0, [%1];" : "=l"(bits) : "l"(at));
  } else {
    asm volatile("ld.relaxed.cta.global.b64 %0, [%1];" : "=l"(bits) : "l"(at));
  }
  return same_bits<entry<u32>>(bits);
}

__device__ inline entry<u64> read_entry(const entry<u64>* at, bool fresh) {
  u64 key = 0;
  u64 number = 0;
  if (fresh) {  // NOLINT(bugprone-branch-clone): the scopes differ
    asm volatile("{ .reg .b128 e; ld.relaxed.gpu.global.b128 e, [%2]; mov.b128 {%0, %1}, e; }"
                 : "=l"(key), "=l"(number)
                 : "l"(at));
  } else {
    asm volatile("{ .reg .b128 e; ld.relaxed.cta.global.b128 e, [%2]; mov.b128 {%0, %1}, e; }"
                 : "=l"(key), "=l"(number)
                 : "l"(at));
  }
  return {key, static_cast<u32>(number)};
}

__device__ inline void write_entry(entry<u32>* at, u32 key, u32 number) {
  asm volatile("st.relaxed.gpu.global.b64 [%0], %1;" ::"l"(at), "l"(u64{number} << 32U | key) : "memory");
}

__device__ inline void write_entry(entry<u64>* at, u64 key, u32 number) {
  asm volatile("{ .reg .b128 e; mov.b128 e, {%1, %2}; st.relaxed.gpu.global.b128 [%0], e; }" ::"l"(at), "l"(key),
               "l"(u64{number})
               : "memory");
}

template <class Keys>
struct key_table {
  using word = typename Keys::word;

  entry<word>* entries;
  u32 slots;
  u32* groups;
  u32 give_up_above = ~0U;  // groups; a table that could fill up needs a limit

  /// Sets `numbers[i]`, which start at 0, for each bit i of `pending`, or gives up and returns false. A whole warp
  /// calls it. The keys of a lane probe together, so that their latencies overlap.
  template <int Count>
  __device__ bool find_or_add(const Keys& keys, const word (&sought)[Count], u32 pending, u32 (&numbers)[Count]) const {
    u32 at[Count];
#pragma unroll
    for (int i = 0; i < Count; ++i) { at[i] = home(sought[i]); }
    for (u32 round = 0; __any_sync(all_lanes, pending != 0); ++round) {
      // Only a crowded table takes this many rounds. Asking sooner would make a queue at the counter.
      if (round >= 4 && __any_sync(all_lanes, *static_cast<volatile u32*>(groups) > give_up_above)) { return false; }
      const u32 free = probe(sought, at, pending, numbers, round > 0);
      // Whoever claims an entry fills it in before waiting for anything, so no wait for a claimed entry is endless.
      if (__any_sync(all_lanes, free != 0)) { pending ^= add(keys, sought, at, free, numbers); }
    }
    bool within_limit = true;
#pragma unroll
    for (const u32 number : numbers) { within_limit &= number <= give_up_above; }
    return __all_sync(all_lanes, within_limit) != 0;
  }

  /// Enters a key that has a number already, and that no other thread is entering.
  __device__ void restore(word key, u32 number) const {
    u32 at = home(key);
    while (atomicCAS(&entries[at].number, vacant, number) != vacant) { at = next(at); }
    entries[at].key = key;
  }

 private:
  static constexpr u32 most_steps = 16;  // between two looks at whether to give up

  [[nodiscard]] __device__ u32 home(word key) const { return __umulhi(hash(key), slots); }
  [[nodiscard]] __device__ u32 next(u32 at) const { return at + 1 == slots ? 0 : at + 1; }

  /// Moves each pending key on until it is found or meets an entry with no number. Returns those at a vacant one.
  template <int Count>
  __device__ u32 probe(const word (&sought)[Count], u32 (&at)[Count], u32& pending, u32 (&numbers)[Count],
                       bool fresh) const {
    u32 free = 0;
    for (u32 moving = pending, steps = 0; moving != 0 && steps < most_steps; ++steps) {
      entry<word> seen[Count];
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        if (has_bit(moving, i)) { seen[i] = read_entry(entries + at[i], fresh); }
      }
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        if (!has_bit(moving, i)) { continue; }
        if (seen[i].number == vacant || seen[i].number == claimed) {
          free |= seen[i].number == vacant ? 1U << i : 0;
          moving ^= 1U << i;
        } else if (seen[i].key == sought[i]) {
          numbers[i] = seen[i].number;
          moving ^= 1U << i;
          pending ^= 1U << i;
        } else {
          at[i] = next(at[i]);
        }
      }
    }
    return free;
  }

  /// Tries to claim the entries that looked free, and returns which it won. One atomic numbers all of a warp's.
  template <int Count>
  __device__ u32 add(const Keys& keys, const word (&sought)[Count], const u32 (&at)[Count], u32 free,
                     u32 (&numbers)[Count]) const {
    u32 before[Count];
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const bool repeated = i > 0 && has_bit(free, i - 1) && at[i] == at[i - 1];
      before[i] = speaks_for(at[i], has_bit(free, i) && !repeated) ? atomicCAS(&entries[at[i]].number, vacant, claimed)
                                                                   : claimed;
    }
    u32 won = 0;
    u32 rank = 0;
    u32 winners = 0;
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const u32 lanes = __ballot_sync(all_lanes, before[i] == vacant);
      won |= before[i] == vacant ? 1U << i : 0;
      rank += __popc(lanes & ((1U << lane()) - 1));
      winners += __popc(lanes);
    }
    if (winners == 0) { return 0; }
    u32 group = __shfl_sync(all_lanes, lane() == 0 ? atomicAdd(groups, winners) : 0, 0) + rank;
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      if (!has_bit(won, i)) { continue; }
      keys.name_group(group, sought[i]);
      numbers[i] = ++group;
      write_entry(entries + at[i], sought[i], numbers[i]);
    }
    return won;
  }
};

}  // namespace tuned_groupby::detail
