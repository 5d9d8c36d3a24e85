// Numbers the rows with four bytes each, for any number of keys. Frequent keys get the lowest numbers.
#pragma once

#include "row_counter.cuh"
#include "workspace.cuh"

#include <cooperative_groups.h>

namespace tuned_groupby::detail {

constexpr u32 many_keys_threads = 1024;
constexpr int many_keys_batch = 4;

struct many_keys_sizes {
  u32 first_slots;  // `final_slots`, or at least four times the rows that the grid numbers at once
  u32 final_slots;
  u32 capacity;
  u32 byte_groups;
};

/// One block estimates the frequency of the keys of 4,096 scattered rows, and numbers those above 3%, then 0.4%.
template <class Keys>
__device__ void number_frequent_keys(const Keys& keys, const key_table<Keys>& table, u32 counters) {
  u32* const sketch = dynamic_shared<u32>();
  typename Keys::word sample[many_keys_batch];
  u32 present = 0;
#pragma unroll
  for (int i = 0; i < many_keys_batch; ++i) {
    const u32 row = __umulhi(hash(threadIdx.x * many_keys_batch + i), keys.rows);
    sample[i] = keys.of_row(row);
    present |= is_valid(keys.valid, row) ? 1U << i : 0;
  }
  const auto counter = [&](int i) { return sketch + __umulhi(hash(sample[i]), counters); };
#pragma unroll
  for (int i = 0; i < many_keys_batch; ++i) { atomicAdd(counter(i), (present >> i) & 1U); }
  __syncthreads();
#pragma unroll 1
  for (u32 threshold = 128; threshold >= 16; threshold /= 8) {
    u32 frequent = 0;
#pragma unroll
    for (int i = 0; i < many_keys_batch; ++i) { frequent |= *counter(i) >= threshold ? 1U << i : 0; }
    u32 numbers[many_keys_batch];
    table.find_or_add(keys, sample, frequent & present, numbers);
    __syncthreads();
  }
}

/// Numbers a warp's tiles, and stops early after one that has a number above `limit`.
template <class Keys>
__device__ void number_tiles(const Keys& keys, const key_table<Keys>& table, const row_counter& counter, u32 limit,
                             range& tiles, packed<u32, many_keys_batch>* row_numbers) {
  const auto place = [](u32 tile) { return tile * warp_size + lane(); };
  auto ahead = keys.template load<many_keys_batch>(place(tiles.begin) * many_keys_batch);
  for (bool crowded = false; tiles.begin < tiles.end && !crowded; ++tiles.begin) {
    const auto batch = ahead;
    ahead = keys.template load<many_keys_batch>(place(tiles.begin + 1) * many_keys_batch);
    typename Keys::word sought[many_keys_batch];
#pragma unroll
    for (int i = 0; i < many_keys_batch; ++i) { sought[i] = batch[i]; }
    packed<u32, many_keys_batch> numbers{};
    table.find_or_add(keys, sought, batch.present(keys.rows), numbers.words);
    __stcs(reinterpret_cast<uint4*>(row_numbers + place(tiles.begin)), same_bits<uint4>(numbers));
#pragma unroll
    for (int i = 0; i < many_keys_batch; ++i) {
      counter.count(numbers[i]);
      crowded |= numbers[i] > limit;
    }
    crowded = __any_sync(all_lanes, crowded) != 0;
  }
}

/// A cooperative launch. If `number_few_keys` succeeded, it only passes that kernel's counts on.
template <class Keys>
__global__ void __launch_bounds__(many_keys_threads, 1)
    number_many_keys(const Keys keys, const workspace work, const many_keys_sizes sizes) {
  if (work.has_few_keys()) {
    const u32 groups = work.state->few_groups;
    if (grid_thread() == 0) { *keys.group_count = groups; }
    if (grid_thread() < groups) { keys.group_sizes[grid_thread()] = work.state->few_sizes[grid_thread()]; }
    return;
  }

  const auto grid = cooperative_groups::this_grid();
  const row_counter counter{keys.group_sizes, sizes.byte_groups};
  key_table<Keys> table{static_cast<entry<typename Keys::word>*>(work.table), 0, keys.group_count};
  const auto resize_table = [&](u32 slots) {
    const u32 zeroed = min(table.slots, sizes.capacity);
    fill(keys.group_sizes + zeroed, min(slots, sizes.capacity) - zeroed, 0U, grid_thread(), grid_threads());
    fill(table.entries, slots, {}, grid_thread(), grid_threads());
    table.slots = slots;
    grid.sync();
  };
  if (grid_thread() == 0) { *keys.group_count = 0; }
  counter.clear();
  resize_table(sizes.first_slots);

  if (work.tries_few_keys) {
    if (blockIdx.x == 0) {
      number_frequent_keys(keys, table, (row_counter::word_bytes + sizes.byte_groups) / 4);
      counter.clear();
    }
    grid.sync();
  }

  range tiles = range{0, divide_up(keys.rows, warp_size * many_keys_batch)}.part(
      threadIdx.x / warp_size * gridDim.x + blockIdx.x, grid_threads() / warp_size);
  while (true) {
    const bool may_grow = table.slots < sizes.final_slots;
    number_tiles(keys, table, counter, may_grow ? table.slots / 2 : ~0U, tiles,
                 static_cast<packed<u32, many_keys_batch>*>(work.numbers));
    if (!may_grow) { break; }
    grid.sync();
    const u32 groups = *keys.group_count;
    if (groups <= table.slots / 2) { break; }
    // Keys keep their numbers in the larger table, so the rows that are done stay done.
    resize_table(least<u64>(u64{table.slots} * 16, sizes.final_slots));
    for (u32 group = grid_thread(); group < groups; group += grid_threads()) {
      table.restore(keys.of_group(group), group + 1);
    }
    grid.sync();
  }
  __syncthreads();
  counter.flush(*static_cast<volatile u32*>(keys.group_count));
}

}  // namespace tuned_groupby::detail
