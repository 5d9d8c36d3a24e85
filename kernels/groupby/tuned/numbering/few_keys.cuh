// Numbers the rows with one byte each, at the speed of memory, for as long as there turn out to be few keys.
// Each block keeps the keys that it has met in shared memory, and goes to the global table only for a new one.
#pragma once

#include "../workspace.cuh"

namespace tuned_groupby::detail {

/// Two blocks share a multiprocessor, so that one loads while the other stands at its barrier.
constexpr u32 few_keys_resident_blocks = 2;
constexpr u32 few_keys_threads = 512;  // together 1,024, which leaves each 64 registers

/// Two 16-byte loads of keys for each thread, but no more numbers than one store takes, and whole words of them.
template <class Keys>
constexpr int few_keys_batch =
    least<int>(32 / sizeof(*Keys{}.parts[0]) / std::extent_v<decltype(Keys::parts)>, 16) & ~3;

/// A block's keys. It is nearly empty, so that almost every lookup takes one probe, and changes only between barriers.
template <class Word>
struct key_cache {
  static constexpr u32 slot_bits = sizeof(Word) == 4 ? 12 : 11;  // 32 KiB, within the limit on static shared memory
  static constexpr u32 slots = 1U << slot_bits;
  static constexpr u32 missing = 1U << 31U;
  static constexpr u32 unnumbered = max_few_keys + 1;

  entry<Word> entries[slots + 1];  // the last stays vacant, for `find_quickly`
  std::uint16_t taken[max_few_keys];
  u32 size;

  __device__ static u32 home(Word key) {
    return (static_cast<u32>(key) * 0x9e3779b1U + static_cast<u32>(u64{key} >> 32U) * 0x85ebca6bU) >> (32 - slot_bits);
  }

  /// The key's number if two probes find it, else 0. It has no branch, so a thread's lookups overlap.
  [[nodiscard]] __device__ u32 find_quickly(Word key) const {
    const entry<Word>* const at = entries + home(key);
    entry<Word> seen = at[0];
    if (seen.key != key) { seen = at[1]; }
    return seen.key == key ? seen.number : 0;
  }

  /// The key's number; else `missing` plus the slot where it belongs.
  [[nodiscard]] __device__ u32 find(Word key) const {
    for (u32 at = home(key);; at = (at + 1) % slots) {
      const entry<Word> seen = entries[at];
      if (seen.number == vacant) { return missing | at; }
      if (seen.key == key) { return seen.number; }
    }
  }

  /// Takes the slot that `find` offered, unless another thread is first. A whole warp calls it.
  __device__ void claim(Word key, u32 at, bool wanted) {
    if (speaks_for(at, wanted) && atomicCAS(&entries[at].number, vacant, unnumbered) == vacant) {
      entries[at].key = key;
      const u32 place = atomicAdd(&size, 1);
      if (place < max_few_keys) { taken[place] = at; }
    }
  }
};

/// Numbers and counts a thread's rows, and returns a bit for each of the `present` ones whose key it did not find.
template <class Cache, class Batch, int Count = Batch::count>
__device__ u32 number_quickly(const Cache& cache, const Batch& batch, u32 present, u32* sizes, u8* row_numbers) {
  // All lookups come before the first atomic, which the compiler would not move them past.
  u32 found[Count];
  u32 lowest = ~0U;
#pragma unroll
  for (int i = 0; i < Count; ++i) {
    found[i] = cache.find_quickly(batch[i]);
    lowest = min(lowest, found[i]);
  }
  u32 unknown = 0;
  if (lowest == 0 || present != (1U << Count) - 1) {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      unknown |= found[i] == 0 ? 1U << i : 0;
      found[i] = has_bit(present, i) ? found[i] : 0;
    }
  }
  packed<u8, Count> numbers{};
#pragma unroll
  for (int i = 0; i < Count; ++i) {
    numbers.set(i, found[i]);
    atomicAdd(sizes + found[i], 1);
  }
  *reinterpret_cast<packed<u8, Count>*>(row_numbers) = numbers;
  return unknown & present;
}

/// Claims slots for the keys of the rows `first` + i, for each bit i of `unknown`. A whole block calls it.
/// Probing and claiming take turns, and stop as soon as there are too many keys.
template <class Keys>
__device__ void claim_unknown(const Keys& keys, key_cache<typename Keys::word>& cache, u32 first, u32 unknown) {
  while (true) {
    typename Keys::word key = 0;
    u32 found = 0;
    for (; unknown != 0; unknown &= unknown - 1) {
      key = keys.of_row(first + __ffs(unknown) - 1);
      found = cache.find(key);
      if (found >= cache.missing) { break; }
    }
    if (__syncthreads_or(unknown != 0 && cache.size <= max_few_keys) == 0) { return; }
    cache.claim(key, found % cache.slots, unknown != 0);
    __syncthreads();
  }
}

/// Gives the slots claimed since there were `known` their numbers. A whole block calls it; false means too many keys.
template <class Keys>
__device__ bool number_claimed(const Keys& keys, const key_table<Keys>& table, key_cache<typename Keys::word>& cache,
                               u32& known, bool hopeless) {
  const u32 size = cache.size;
  if (size > table.give_up_above) { return false; }
  const bool mine = known + threadIdx.x < size;
  auto* const slot = cache.entries + (mine ? cache.taken[known + threadIdx.x] : 0);
  const typename Keys::word key[] = {mine ? slot->key : 0};
  u32 number[] = {0};
  const bool numbered = table.find_or_add(keys, key, mine ? 1 : 0, number);
  if (mine) { slot->number = number[0]; }
  known = size;
  return __syncthreads_and(numbered && !hopeless) != 0;
}

template <class Keys>
__global__ void __launch_bounds__(few_keys_threads, few_keys_resident_blocks)
    number_few_keys(const Keys keys, const workspace work, u32 limit) {
  using word = typename Keys::word;
  constexpr int count = few_keys_batch<Keys>;
  constexpr u32 chunk_rows = few_keys_threads * count;
  __shared__ key_cache<word> cache;
  __shared__ number_desk desk;
  __shared__ u32 sizes[max_few_keys + 1];

  // A contiguous share, so that on sorted input a block meets few keys.
  const range chunks = range{0, divide_up(keys.rows, chunk_rows)}.part(blockIdx.x, gridDim.x);
  auto ahead = keys.template load<count>(chunks.begin * chunk_rows + threadIdx.x * count);
  fill(cache.entries, cache.slots + 1, {}, threadIdx.x, few_keys_threads);
  fill(sizes, limit + 1, 0U, threadIdx.x, few_keys_threads);
  desk.open();
  if (threadIdx.x == 0) { cache.size = 0; }
  __syncthreads();

  // With few keys the table is nearly empty, so even a short probe is a reason to ask whether to give up.
  const key_table<Keys> table{.entries = reinterpret_cast<entry<word>*>(work.state->few_table),
                              .slots = few_table_slots,
                              .groups = &work.state->few_groups,
                              .desk = &desk,
                              .give_up_above = limit,
                              .most_steps = 2};
  auto* const row_numbers = static_cast<u8*>(work.numbers);
  u32 known = 0;
  const auto learn = [&](u32 first, u32 unknown) {
    // A block with few rows would otherwise go on for long after the others have given up.
    const bool hopeless = threadIdx.x == 0 && *static_cast<volatile u32*>(&work.state->too_many_keys) != 0;
    claim_unknown(keys, cache, first, unknown);
    const bool few = number_claimed(keys, table, cache, known, hopeless);
    if (!few && threadIdx.x == 0) { work.state->too_many_keys = 1; }
    return few;
  };
  // A few keys from each thread are enough to keep most of the first chunk out of the slow loop below.
  if (!learn(ahead.first, ahead.present(keys.rows) & 3U)) { return; }

  for (u32 chunk = chunks.begin; chunk < chunks.end; ++chunk) {
    const u32 first = chunk * chunk_rows + threadIdx.x * count;
    const auto batch = ahead;
    if (chunk + 1 < chunks.end) { ahead = keys.template load<count>(first + chunk_rows); }

    u32 unknown = number_quickly(cache, batch, batch.present(keys.rows), sizes, row_numbers + first);

    // The few rows that are left read their keys again rather than hold them in registers.
    while (true) {
      for (u32 rest = unknown; rest != 0; rest &= rest - 1) {
        const u32 i = __ffs(rest) - 1;
        const u32 found = cache.find(keys.of_row(first + i));
        if (found >= cache.missing) { continue; }
        row_numbers[first + i] = found;
        atomicAdd(&sizes[found], 1);
        unknown ^= 1U << i;
      }
      if (__syncthreads_or(unknown != 0) == 0) { break; }
      if (!learn(first, unknown)) { return; }
    }
  }

  __syncthreads();
  if (threadIdx.x < limit && sizes[threadIdx.x + 1] != 0) {
    atomicAdd(&work.state->few_sizes[threadIdx.x], sizes[threadIdx.x + 1]);
  }
}

}  // namespace tuned_groupby::detail
