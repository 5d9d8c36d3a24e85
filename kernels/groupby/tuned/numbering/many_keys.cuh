// Numbers the rows for any number of keys, and in most cases adds their values at once. Then the lookups of some warps
// hide behind the atomics of others, and the numbers never travel to memory.
#pragma once

#include "../aggregation/aggregate.cuh"
#include "key_memo.cuh"
#include "key_sample.cuh"
#include "row_counter.cuh"

#include <cooperative_groups.h>

namespace tuned_groupby::detail {

/// Leaves each thread 80 registers. With 1,024 threads they spill, which costs a tenth; 640 hide too little latency.
constexpr u32 many_keys_threads = 768;
constexpr int many_keys_batch = 4;  // a lane's numbers are one 16-byte store
constexpr u32 many_keys_chunk = warp_size * many_keys_batch;
/// Every warp reads the one count of groups, and an address in L2 takes under a billion reads a second.
constexpr u32 chunks_per_look = 16;

/// The start of a block's shared memory. The row counter follows, and then the slots or the memo. The sample borrows
/// all but the start.
struct many_keys_block {
  number_desk desk;
  numbering_plan planned;
  range added;  // the groups that this round made room for
  u32 table_slots;
  u32 give_up_above;
  bool has_last_rows;
  uint4 numbers[many_keys_threads];

  [[nodiscard]] __device__ key_sample& sample() { return *reinterpret_cast<key_sample*>(numbers); }
  [[nodiscard]] __device__ bool adds_at_once() const { return planned.adding.stages == 1; }
  [[nodiscard]] __device__ u8* rest() { return reinterpret_cast<u8*>(this + 1); }
};
static_assert(offsetof(many_keys_block, numbers) + sizeof(key_sample) <= least_shared_bytes);

template <class Keys, class Op>
struct many_keys_arguments {
  Keys keys;
  numbering_job job;
  bool keeps_numbers;  // for later launches, even if these columns are added at once
  aggregate_arguments<Op> first;
};

// These are put together from shared memory where they are used. Kept in registers, they would be spilled.
template <class Keys, class Op>
__device__ key_table<Keys> table_of(const many_keys_arguments<Keys, Op>& given) {
  many_keys_block& block = *dynamic_shared<many_keys_block>();
  return {static_cast<entry<typename Keys::word>*>(given.first.work.table), block.table_slots, given.keys.group_count,
          &block.desk, block.give_up_above};
}

template <class Keys, class Op>
__device__ row_counter counter_of(const many_keys_arguments<Keys, Op>& given) {
  many_keys_block& block = *dynamic_shared<many_keys_block>();
  return {block.planned.counters, given.keys.group_sizes, block.rest()};
}

template <class Keys, class Op>
__device__ key_memo<typename Keys::word> memo_of(const many_keys_arguments<Keys, Op>& given) {
  return {reinterpret_cast<entry<typename Keys::word>*>(counter_of(given).end()),
          dynamic_shared<many_keys_block>()->planned.memo_pairs};
}

template <class Keys, class Op>
__device__ pass<Op> pass_of(const many_keys_arguments<Keys, Op>& given) {
  const aggregate_arguments<Op>& first = given.first;
  const plan& chosen = dynamic_shared<many_keys_block>()->planned.adding;
  return {first.op, first.columns.each, first.columns.count, first.rows, chosen, first.work, first.work.staging};
}

template <class Keys, class Op>
__device__ chunk_adder<Op> adder_of(const many_keys_arguments<Keys, Op>& given) {
  return {pass_of(given), reinterpret_cast<typename Op::total*>(counter_of(given).end())};
}

/// Numbers that L2 has no room for are streamed, so that they do not push the table out of it.
template <class Op>
__device__ void store_numbers(const aggregate_arguments<Op>& given, u32 first, const u32 (&numbers)[many_keys_batch]) {
  auto* const at = reinterpret_cast<uint4*>(static_cast<u32*>(given.work.numbers) + first);
  if (given.rows > given.tuned.cache_bytes / sizeof(u32)) {
    // This is `__stcs`, which clang lacks.
    asm("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(at), "r"(numbers[0]), "r"(numbers[1]), "r"(numbers[2]),
        "r"(numbers[3])
        : "memory");
  } else {
    *at = same_bits<uint4>(numbers);
  }
}

/// Adds the values of a chunk that has just been numbered. The rows of a last, short chunk are left to the block.
template <class Keys, class Op>
__device__ void add_chunk(const many_keys_arguments<Keys, Op>& given, numbered<typename Op::total>& run, u32 chunk,
                          const u32 (&numbers)[many_keys_batch]) {
  static_assert(many_keys_chunk == chunk_adder<Op>::chunk_rows);
  many_keys_block& block = *dynamic_shared<many_keys_block>();
  if (chunk == given.keys.rows / many_keys_chunk) {
    block.has_last_rows = true;
    return;
  }
  block.numbers[threadIdx.x] = same_bits<uint4>(numbers);
  __syncwarp();
  adder_of(given).add(run, chunk, reinterpret_cast<const u32*>(block.numbers + (threadIdx.x - lane())));
  __syncwarp();
}

/// Numbers a warp's chunks, and stops at the first for which the table gives up. The form that adds no values is
/// compiled apart, since it has the registers to load the next chunk's keys early.
template <bool Adds, class Keys, class Op>
__device__ void number_chunks(const many_keys_arguments<Keys, Op>& given, numbered<typename Op::total>& run,
                              range& chunks) {
  const Keys& keys = given.keys;
  many_keys_block& block = *dynamic_shared<many_keys_block>();
  const auto first_of = [](u32 chunk) { return (chunk * warp_size + lane()) * many_keys_batch; };
  const auto load = [&](u32 chunk) { return keys.template load<many_keys_batch, true>(first_of(chunk)); };
  typename Keys::template batch<many_keys_batch> batch{};
  if constexpr (!Adds) { batch = load(chunks.begin); }
  for (; chunks.begin < chunks.end; ++chunks.begin) {
    // A warp that met no new key would run on, and leave the others to do their chunks alone after the table has grown.
    const bool looks = chunks.begin % chunks_per_look == 0;
    const u32 groups = looks ? *static_cast<volatile u32*>(keys.group_count) : 0;
    if constexpr (Adds) { batch = load(chunks.begin); }
    if (block.planned.prefetches_keys) {
      keys.prefetch((chunks.begin + (Adds ? 1 : 2)) * many_keys_chunk, many_keys_chunk, lane(), warp_size);
    }
    typename Keys::word sought[many_keys_batch];
#pragma unroll
    for (int i = 0; i < many_keys_batch; ++i) { sought[i] = batch[i]; }
    const u32 present = batch.present(keys.rows);
    if constexpr (!Adds) { batch = load(chunks.begin + 1); }

    u32 numbers[many_keys_batch] = {};
    const bool found = Adds ? table_of(given).find_or_add(keys, sought, present, numbers)
                            : memo_of(given).find_or_add(keys, table_of(given), sought, present, numbers);
    if (__any_sync(all_lanes, !found || groups > block.give_up_above) != 0) { return; }
    counter_of(given).count(numbers);
    if (!Adds || given.keeps_numbers || chunks.begin == keys.rows / many_keys_chunk) {
      store_numbers(given.first, first_of(chunks.begin), numbers);
    }
    if constexpr (Adds) { add_chunk(given, run, chunks.begin, numbers); }
  }
}

/// The first block draws the sample and plans, while the others clear the table and the first counts.
template <class Keys, class Op>
__device__ void plan_from_sample(const many_keys_arguments<Keys, Op>& given, many_keys_block& block) {
  const tuning& tuned = given.first.tuned;
  progress& state = *given.first.work.state;
  const u32 slots = sparse_slots(tuned, given.job.capacity);
  const u32 excused = gridDim.x > 1 ? blockDim.x : 0;
  if (grid_thread() >= excused) {
    clear_table(static_cast<entry<typename Keys::word>*>(given.first.work.table), slots, grid_thread() - excused,
                grid_threads() - excused);
    fill(given.keys.group_sizes, min(cheap_room(tuned), given.job.capacity), 0U, grid_thread() - excused,
         grid_threads() - excused);
  }
  if (blockIdx.x == 0) {
    const u32 places =
        min(tuned.sampled_places, many_keys_threads / (has_few_choices(tuned, given.job.capacity) ? 2 : 1));
    const sightings seen = block.sample().template draw<true>(given.keys, places);
    if (threadIdx.x == 0) {
      const numbering_plan planned = plan_numbering(tuned, given.job, seen);
      *given.keys.group_count = planned.named;
      state.any_doubtful = 0;
      state.numbering = planned;
    }
  }
  cooperative_groups::this_grid().sync();
  if (threadIdx.x == 0) {
    block.planned = state.numbering;
    block.added = {0, 0};
    block.table_slots = slots;
  }
  block.desk.open();
}

/// Makes room for more groups than there are, and enters those. They keep their numbers, so done rows stay done.
template <class Keys, class Op>
__device__ void make_room(const many_keys_arguments<Keys, Op>& given, many_keys_block& block, u32 groups) {
  const auto grid = cooperative_groups::this_grid();
  const tuning& tuned = given.first.tuned;
  const u32 before = block.added.end;
  const range added{before, before == 0 ? block.planned.room
                                        : more_room(tuned, block.planned.seen, before, groups, given.job.capacity)};
  const u32 slots = max(table_slots(tuned, added.end), block.planned.least_slots);
  const bool outgrown = slots > block.table_slots;
  const u32 entering = before == 0 || outgrown ? groups : 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    block.added = added;
    block.table_slots = slots;
    block.give_up_above = added.end < given.job.capacity ? added.end : ~0U;
    block.has_last_rows = false;
  }
  __syncthreads();
  const key_table<Keys> table = table_of(given);
  if (outgrown) {
    clear_table(table.entries, table.slots, grid_thread(), grid_threads());
    grid.sync();
  }
  for (u32 group = threadIdx.x / warp_size * gridDim.x * warp_size + blockIdx.x * warp_size + lane(); group < entering;
       group += grid_threads()) {
    table.restore(given.keys.of_group(group), group + 1);
  }
  counter_of(given).clear();
  memo_of(given).clear();
  const u32 counted = min(max(before, cheap_room(tuned)), added.end);
  fill(given.keys.group_sizes + counted, added.end - counted, 0U, grid_thread(), grid_threads());
  if (block.adds_at_once()) {
    adder_of(given).clear();
    clear_totals(pass_of(given), added);
    if (given.first.columns.nullable) {
      fill<u8>(given.first.work.doubtful + before, added.end - before, 0, grid_thread(), grid_threads());
    }
  }
  if (before > 0 || entering > 0 || counted < added.end || block.adds_at_once()) {
    grid.sync();
  } else {
    __syncthreads();
  }
}

/// Numbers a warp's chunks until they or the room run out, and empties the block's counters and slots.
template <class Keys, class Op>
__device__ void number_and_flush(const many_keys_arguments<Keys, Op>& given, many_keys_block& block, range& chunks) {
  numbered<typename Op::total> run{};
  for (bool scouting = block.planned.scouts > 0 && block.added.begin == 0;; scouting = false) {
    const u32 end = chunks.end;
    if (scouting) { chunks.end = min(chunks.begin + (threadIdx.x / warp_size < block.planned.scouts ? 1 : 0), end); }
    if (block.adds_at_once()) {
      number_chunks<true>(given, run, chunks);
    } else {
      number_chunks<false>(given, run, chunks);
    }
    chunks.end = end;
    __syncthreads();
    if (!scouting) { break; }
  }
  counter_of(given).flush(min(*static_cast<volatile u32*>(given.keys.group_count), block.added.end));
  if (!block.adds_at_once()) { return; }
  if (block.has_last_rows) {
    accumulate_rest(pass_of(given), given.keys.rows / many_keys_chunk * many_keys_chunk, threadIdx.x, blockDim.x);
  }
  adder_of(given).flush(run);
}

/// A cooperative launch. If `number_few_keys` succeeded, it only passes that kernel's counts on.
template <class Keys, class Op>
__global__ void __launch_bounds__(many_keys_threads, 1)
    number_many_keys(const __grid_constant__ many_keys_arguments<Keys, Op> given) {
  const Keys& keys = given.keys;
  const workspace& work = given.first.work;
  if (work.is_finished()) { return; }
  if (work.has_few_keys()) {
    const u32 groups = work.state->few_groups;
    if (grid_thread() == 0) { *keys.group_count = groups; }
    if (grid_thread() < groups) { keys.group_sizes[grid_thread()] = work.state->few_sizes[grid_thread()]; }
    return;
  }

  many_keys_block& block = *dynamic_shared<many_keys_block>();
  plan_from_sample(given, block);
  __syncthreads();
  u32 groups = block.planned.named;
  range chunks = range{0, divide_up(keys.rows, many_keys_chunk)}.part(threadIdx.x / warp_size * gridDim.x + blockIdx.x,
                                                                      grid_threads() / warp_size);
  keys.prefetch(chunks.begin * many_keys_chunk, many_keys_chunk, lane(), warp_size);
  do {
    make_room(given, block, groups);
    number_and_flush(given, block, chunks);
    const bool is_last = block.give_up_above == ~0U && !block.adds_at_once();
    if (is_last) { return; }
    cooperative_groups::this_grid().sync();
    groups = *keys.group_count;
  } while (groups > block.give_up_above);

  if (!block.adds_at_once()) { return; }
  if (grid_thread() == 0) {
    work.state->chosen = block.planned.adding;
    work.state->chosen.route = atomic_route(block.planned.adding, groups);
  }
  if (needs_writing(pass_of(given), given.first.columns.nullable)) { write_results(pass_of(given), groups); }
}

}  // namespace tuned_groupby::detail
