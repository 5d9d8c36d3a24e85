// Numbers the rows with four bytes each, for any number of keys. Frequent keys get the lowest numbers.
#pragma once

#include "../workspace.cuh"
#include "key_sample.cuh"
#include "row_counter.cuh"

#include <cooperative_groups.h>

namespace tuned_groupby::detail {

constexpr u32 many_keys_threads = sample_threads;  // the first block draws the sample
constexpr int many_keys_batch = 4;                 // a lane's numbers are one 16-byte store
/// Each time that the table grows, the whole grid stops and every key is entered again. So it grows by much.
constexpr u32 growth = 16;

struct many_keys_sizes {
  u32 first_slots;
  u32 final_slots;
  u32 capacity;
  u32 byte_groups;
  u32 frequent_key_rows;
};

/// A streaming store, so that the numbers do not push the table out of L2.
__device__ inline void store_numbers(u32* at, const u32 (&numbers)[many_keys_batch]) {
  asm volatile("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(at), "r"(numbers[0]), "r"(numbers[1]),
               "r"(numbers[2]), "r"(numbers[3]));
}

/// Numbers a warp's chunks, and stops at the first for which the table gives up.
template <class Keys>
__device__ void number_chunks(const Keys& keys, const key_table<Keys>& table, const row_counter& counter, range& chunks,
                              u32* row_numbers) {
  constexpr u32 chunk_rows = warp_size * many_keys_batch;
  for (; chunks.begin < chunks.end; ++chunks.begin) {
    const u32 first = (chunks.begin * warp_size + lane()) * many_keys_batch;
    const auto batch = keys.template load<many_keys_batch>(first);
    // Into L2 only: there are no registers to spare.
    keys.prefetch((chunks.begin + 1) * chunk_rows, chunk_rows, lane(), warp_size);
    typename Keys::word sought[many_keys_batch];
#pragma unroll
    for (int i = 0; i < many_keys_batch; ++i) { sought[i] = batch[i]; }
    u32 numbers[many_keys_batch] = {};
    if (!table.find_or_add(keys, sought, batch.present(keys.rows), numbers)) { return; }
    store_numbers(row_numbers + first, numbers);
    counter.count(numbers);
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
  const u32 counter_bytes = row_counter::word_bytes + sizes.byte_groups;
  auto* const desk = reinterpret_cast<number_desk*>(dynamic_shared<u8>() + counter_bytes);
  desk->open();
  key_table<Keys> table{static_cast<entry<typename Keys::word>*>(work.table), 0, keys.group_count, desk};
  // The first `excused` blocks take no share of the clearing.
  const auto resize_table = [&](u32 slots, u32 excused) {
    if (blockIdx.x >= excused) {
      const u32 thread = grid_thread() - excused * many_keys_threads;
      const u32 threads = grid_threads() - excused * many_keys_threads;
      const u32 zeroed = min(table.slots, sizes.capacity);
      fill(keys.group_sizes + zeroed, min(slots, sizes.capacity) - zeroed, 0U, thread, threads);
      // Padding included: L2 would fetch from memory a sector that is written only in part.
      fill(static_cast<uint4*>(work.table), divide_up(slots * sizeof(*table.entries), sizeof(uint4)), {}, thread,
           threads);
    }
    table.slots = slots;
    table.give_up_above = slots < sizes.final_slots ? slots / 2 : ~0U;
  };
  counter.clear();
  resize_table(sizes.first_slots, gridDim.x > 1 ? 1 : 0);
  key_sample<Keys> sample;
  if (blockIdx.x == 0) {
    const key_pattern pattern = sample.draw(keys, counter_bytes / 4, sizes.frequent_key_rows);
    counter.clear();
    if (threadIdx.x == 0) {
      *keys.group_count = 0;
      work.state->pattern = pattern;
    }
  }
  grid.sync();
  if (work.state->pattern.frequent_first) {
    if (blockIdx.x == 0) { sample.number_frequent(keys, table); }
    grid.sync();
  }

  range chunks = range{0, divide_up(keys.rows, warp_size * many_keys_batch)}.part(
      threadIdx.x / warp_size * gridDim.x + blockIdx.x, grid_threads() / warp_size);
  // One warp of each block goes first with one chunk. A full grid at once would fight over the same few entries.
  bool scouting = work.state->pattern.scattered;
  while (true) {
    const u32 end = chunks.end;
    if (scouting) { chunks.end = min(chunks.begin + (threadIdx.x < warp_size ? 1 : 0), end); }
    number_chunks(keys, table, counter, chunks, static_cast<u32*>(work.numbers));
    chunks.end = end;
    if (scouting) {
      scouting = false;
      __syncthreads();
      continue;
    }
    if (table.slots == sizes.final_slots) { break; }
    grid.sync();
    const u32 groups = *keys.group_count;
    if (groups <= table.give_up_above) { break; }
    // Keys keep their numbers in the larger table, so the rows that are done stay done. A size close to the final
    // one is skipped, since outgrowing it would enter most keys twice.
    resize_table(table.slots > sizes.final_slots / (8 * growth) ? sizes.final_slots : table.slots * growth, 0);
    grid.sync();
    for (u32 group = grid_thread(); group < groups; group += grid_threads()) {
      table.restore(keys.of_group(group), group + 1);
    }
    grid.sync();
  }
  __syncthreads();
  counter.flush(*static_cast<volatile u32*>(keys.group_count));
}

}  // namespace tuned_groupby::detail
