// A block's copy, in shared memory, of the keys that it has looked up. Where the values are left to a second stage, the
// lookups are most of the first one's time: at 10,000 groups this saves a third of it.
#pragma once

#include "key_table.cuh"

namespace tuned_groupby::detail {

/// A key has a pair of entries to choose from, and stays out if both are taken. An entry is read and written whole, and
/// whatever is written is true, so it does no harm if two threads write the same one.
template <class Word>
struct key_memo {
  entry<Word>* entries;
  u32 pairs;

  /// A whole block calls it, and then passes a barrier.
  __device__ void clear() const { clear_table(entries, 2 * pairs, threadIdx.x, blockDim.x); }

  /// As `key_table::find_or_add`, to which it passes on the keys that it does not hold.
  template <class Keys, int Count>
  __device__ bool find_or_add(const Keys& keys, const key_table<Keys>& table, const Word (&sought)[Count], u32 pending,
                              u32 (&numbers)[Count]) const {
    const u32 to_note = pairs > 0 ? recall(sought, pending, numbers) : 0;
    if (__all_sync(all_lanes, pending == 0) != 0) { return true; }
    if (!table.find_or_add(keys, sought, pending, numbers)) { return false; }
    if (to_note == 0) { return true; }
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      if (has_bit(to_note, i)) { note(sought[i], numbers[i]); }
    }
    return true;
  }

 private:
  [[nodiscard]] __device__ entry<Word>* pair_of(Word key) const { return entries + 2 * __umulhi(hash(key), pairs); }

  __device__ static entry<Word> read(const entry<Word>* at) {
    const u32 address = __cvta_generic_to_shared(at);
    u64 words[sizeof(*at) / sizeof(u64)];
    if constexpr (sizeof(*at) == sizeof(u64)) {
      asm volatile("ld.relaxed.cta.shared.b64 %0, [%1];" : "=l"(words[0]) : "r"(address));
    } else {
      asm volatile("{ .reg .b128 e; ld.relaxed.cta.shared.b128 e, [%2]; mov.b128 {%0, %1}, e; }"
                   : "=l"(words[0]), "=l"(words[1])
                   : "r"(address));
    }
    return same_bits<entry<Word>>(words);
  }

  __device__ static void write(entry<Word>* at, Word key, u32 number) {
    const u32 address = __cvta_generic_to_shared(at);
    if constexpr (sizeof(*at) == sizeof(u64)) {
      asm volatile("st.relaxed.cta.shared.b64 [%0], %1;" ::"r"(address), "l"(u64{number} << 32U | key) : "memory");
    } else {
      asm volatile("{ .reg .b128 e; mov.b128 e, {%1, %2}; st.relaxed.cta.shared.b128 [%0], e; }" ::"r"(address),
                   "l"(key), "l"(u64{number})
                   : "memory");
    }
  }

  /// Takes the keys that are here out of `pending`, and returns those of the others that there is room for.
  template <int Count>
  __device__ u32 recall(const Word (&sought)[Count], u32& pending, u32 (&numbers)[Count]) const {
    u32 with_room = 0;
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const entry<Word>* const pair = pair_of(sought[i]);
      entry<Word> seen = read(pair);
      if (seen.key != sought[i]) { seen = read(pair + 1); }
      numbers[i] = has_bit(pending, i) && seen.key == sought[i] ? seen.number : 0;
      pending ^= numbers[i] != 0 ? 1U << i : 0;
      with_room |= seen.number == vacant ? 1U << i : 0;
    }
    return with_room & pending;
  }

  __device__ void note(Word key, u32 number) const {
    entry<Word>* const pair = pair_of(key);
    const entry<Word> first = read(pair);
    write(first.number == vacant || first.key == key ? pair : pair + 1, key, number);
  }
};

}  // namespace tuned_groupby::detail
