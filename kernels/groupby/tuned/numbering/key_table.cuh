// A hash table in global memory that numbers keys from 1 as they first appear. Number 0 means "no group".
#pragma once

#include "number_desk.cuh"

namespace tuned_groupby::detail {

/// An entry is free or not by its number, so no key has to be set aside as a marker.
template <class Word>
struct alignas(2 * sizeof(Word)) entry {
  Word key;
  u32 number;
};

constexpr u32 vacant = 0;
/// Until an entry has its number, it holds this bit and a digest of its key, so that other keys can pass it.
constexpr u32 claimed = 1U << 31U;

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

template <class Word>
__device__ void clear_table(entry<Word>* entries, u32 slots, u32 thread, u32 threads) {
  // Padding included: L2 would fetch from memory a sector that is written only in part.
  fill(reinterpret_cast<uint4*>(entries), divide_up(slots * sizeof(*entries), sizeof(uint4)), {}, thread, threads);
}

template <class Keys>
struct key_table {
  using word = typename Keys::word;

  entry<word>* entries;
  u32 slots;
  u32* groups;
  number_desk* desk;
  u32 give_up_above = ~0U;  // groups; a table that could fill up needs a limit
  u32 most_steps = 16;      // a longer probe is a sign of a crowded table

  /// Sets `numbers[i]`, which start at 0, for each bit i of `pending`, or gives up and returns false. A whole warp
  /// calls it. The keys of a lane probe together, so that their latencies overlap.
  template <int Count>
  __device__ bool find_or_add(const Keys& keys, const word (&sought)[Count], u32 pending, u32 (&numbers)[Count]) const {
    u32 at[Count];
#pragma unroll
    for (int i = 0; i < Count; ++i) { at[i] = home(sought[i]); }
    bool crowded = false;
    u32 free = probe<false>(sought, at, pending, numbers, crowded);
    for (u32 won = 0; __any_sync(all_lanes, (pending | won) != 0) != 0;
         free = probe<true>(sought, at, pending, numbers, crowded)) {
      const bool displaced = __any_sync(all_lanes, free != 0) != 0 && claim(sought, at, free, won);
      pending &= ~won;
      // A claim that is lost to another key is tried again at once, so that the warp goes to the counter only once.
      if (displaced && !crowded) { continue; }
      // Whoever claims an entry fills it in before waiting for anything, so no wait for a claimed entry is endless.
      if (__any_sync(all_lanes, won != 0) != 0) { give_numbers(keys, sought, at, won, numbers); }
      won = 0;
      // Asking more often would make a queue at the counter.
      if (crowded && __any_sync(all_lanes, *static_cast<volatile u32*>(groups) > give_up_above) != 0) { return false; }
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
  /// Where every possible key has a slot, none has to probe twice.
  [[nodiscard]] __device__ u32 home(word key) const {
    return slots >= Keys::choices ? static_cast<u32>(key) : __umulhi(hash(key), slots);
  }

  __device__ static u32 claim_of(word key) { return claimed | static_cast<u32>(key ^ u64{key} >> 32U); }
  __device__ static bool is_numbered(const entry<word>& seen) { return static_cast<int>(seen.number) > 0; }
  [[nodiscard]] __device__ u32 next(u32 at) const { return at + 1 == slots ? 0 : at + 1; }

  /// Moves each pending key on until it is found, or meets a vacant entry or a claim that may be for itself. Returns
  /// those at a vacant one.
  template <bool Fresh, int Count>
  __device__ u32 probe(const word (&sought)[Count], u32 (&at)[Count], u32& pending, u32 (&numbers)[Count],
                       bool& crowded) const {
    // Free of branches, since this loop is most of the instructions that a row costs.
    entry<word> seen[Count] = {};
    bool moving[Count];
#pragma unroll
    for (int i = 0; i < Count; ++i) { moving[i] = has_bit(pending, i); }
    bool any_moving = true;
#pragma unroll 1
    for (u32 steps = 0; any_moving && steps < most_steps; ++steps) {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        if (moving[i]) { seen[i] = read_entry(entries + at[i], Fresh); }
      }
      any_moving = false;
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        moving[i] = is_numbered(seen[i]) && seen[i].key != sought[i];
        if constexpr (Fresh) { moving[i] |= seen[i].number >= claimed && seen[i].number != claim_of(sought[i]); }
        at[i] = moving[i] ? next(at[i]) : at[i];
        any_moving |= moving[i];
      }
    }
    crowded = __any_sync(all_lanes, any_moving) != 0;

    u32 free = 0;
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const bool found = is_numbered(seen[i]) && seen[i].key == sought[i];
      numbers[i] = found ? seen[i].number : numbers[i];
      pending ^= found ? 1U << i : 0;
      free |= seen[i].number == vacant ? 1U << i : 0;
    }
    return free & pending;
  }

  /// Tries to claim the entries that looked free, and adds to `won`. Returns whether another key's claim came first.
  template <int Count>
  __device__ bool claim(const word (&sought)[Count], const u32 (&at)[Count], u32 free, u32& won) const {
    u32 before[Count];
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const bool repeated = i > 0 && has_bit(free, i - 1) && at[i] == at[i - 1];
      before[i] = claim_of(sought[i]);
      if (speaks_for(at[i], has_bit(free, i) && !repeated)) {
        before[i] = atomicCAS(&entries[at[i]].number, vacant, before[i]);
      }
    }
    bool displaced = false;
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      won |= before[i] == vacant ? 1U << i : 0;
      displaced |= before[i] >= claimed && before[i] != claim_of(sought[i]);
    }
    return __any_sync(all_lanes, displaced) != 0;
  }

  template <int Count>
  __device__ void give_numbers(const Keys& keys, const word (&sought)[Count], const u32 (&at)[Count], u32 won,
                               u32 (&numbers)[Count]) const {
    u32 rank = 0;
    u32 winners = 0;
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const u32 lanes = __ballot_sync(all_lanes, has_bit(won, i));
      rank += __popc(lanes & lanes_below());
      winners += __popc(lanes);
    }
    u32 group = desk->take(groups, winners) + rank;
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      if (!has_bit(won, i)) { continue; }
      keys.name_group(group, sought[i]);
      numbers[i] = ++group;
      write_entry(entries + at[i], sought[i], numbers[i]);
    }
  }
};

}  // namespace tuned_groupby::detail
