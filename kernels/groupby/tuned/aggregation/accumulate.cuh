// The two ways of adding a pass's columns to their totals: with private slots, and with atomics.
#pragma once

#include "../operators.cuh"
#include "../workspace.cuh"
#include "column_reader.cuh"

namespace tuned_groupby::detail {

/// Some columns, and where their totals build up: in the results themselves, or staged `width` to a group.
template <class Op>
struct pass {
  using total = typename Op::total;

  Op op;
  const value_column<Op>* columns;
  u32 count;
  u32 rows;
  u32 groups;
  plan chosen;
  workspace work;

  [[nodiscard]] __device__ u32 batches() const { return divide_up(count, chosen.width); }

  /// The total of group g is at [g * width].
  [[nodiscard]] __device__ total* totals(u32 column) const {
    if (chosen.width == 1) { return reinterpret_cast<total*>(columns[column].results); }
    const u32 within = column & (chosen.width - 1);
    return static_cast<total*>(work.table) + std::size_t{column - within} * groups + within;
  }
};

/// Adds shared slots, laid out as [group][replica][width], to `totals`, laid out as [group][width].
template <class Op>
__device__ void flush_slots(const typename Op::total* slots, u32 groups, u32 replicas, u32 width,
                            typename Op::total* totals, u32 thread, u32 threads) {
  for (u32 cell = thread; cell < groups * width; cell += threads) {
    const u32 group = cell / width;
    auto total = Op::identity();
    // Each group starts at another replica, and so in another bank.
#pragma unroll 4
    for (u32 i = 0; i < replicas; ++i) {
      total = Op::combine(total, slots[(group * replicas + ((group + i) & (replicas - 1))) * width + cell % width]);
    }
    if (!is_identity<Op>(total)) { Op::combine_atomically(totals + cell, total); }
  }
}

/// A warp takes a stripe of one column, and each lane has a slot for every group, in a bank of its own. So neither the
/// number of groups nor their skew changes the time. Returns the number of rows done.
template <class Op>
__device__ u32 accumulate_privately(const pass<Op>& job) {
  using total = typename Op::total;
  using reader = column_reader<Op, u8>;
  const u32 chunks = job.rows / reader::chunk_rows(1);
  const u32 warp = threadIdx.x / warp_size;
  const u32 workers = gridDim.x * job.chosen.warps;
  const u32 stripes = stripe_count(workers, job.count, chunks);
  // Multiprocessors get unequal shares of memory's speed, so long stripes leave an eighth to whoever is done first.
  const u32 dealt = chunks / stripes >= 16 ? chunks - chunks / 8 : chunks;
  // That eighth goes in about eight helpings a warp, and in small ones, so that all warps end together.
  const u32 helping = min(chunks / stripes / 64 + 1, 8U);
  const u32 slot_count = (job.groups + 1) * warp_size;
  total* const slots = dynamic_shared<total>() + warp * slot_count;

  // Neighbouring warps take the same rows of different columns, so that the numbers come from memory only once.
  for (u32 task = blockIdx.x * job.chosen.warps + warp; warp < job.chosen.warps && task < stripes * job.count;
       task += workers) {
    const u32 column = task % job.count;
    fill(slots, slot_count, Op::identity(), lane(), warp_size);
    total* const mine = slots + lane();
    // Reading both slots before writing either halves the chain of dependent accesses, which few warps cannot hide.
    const auto add_pair = [=](numbered<total> a, numbered<total> b) {
      const total first = Op::combine(mine[a.number * warp_size], a.value);
      const total before = mine[b.number * warp_size];
      mine[a.number * warp_size] = first;
      mine[b.number * warp_size] = Op::combine(a.number == b.number ? first : before, b.value);
    };
    const reader source(job.op, job.columns[column], job.work.numbers, 1);
    for (range next = range{0, dealt}.part(task / job.count, stripes); next.begin < next.end;) {
      source.read(next, job.chosen.warps < self_sufficient_warps, add_pair);
      if (dealt == chunks) { break; }
      const u32 taken = lane() == 0 ? atomicAdd(job.work.state->chunks_taken + column, helping) : 0;
      next.begin = dealt + __shfl_sync(all_lanes, taken, 0);
      next.end = min(next.begin + helping, chunks);
    }
    __syncwarp();
    flush_slots<Op>(slots + warp_size, job.groups, warp_size, 1, job.totals(column), lane(), warp_size);
    __syncwarp();
  }
  return chunks * reader::chunk_rows(1);
}

/// A block takes a stripe of `width` columns. A lane merges runs of one group in a register, then adds them to a
/// shared slot if the group has one, and else to the global total. Returns the number of rows done.
template <class Op>
__device__ u32 accumulate_atomically(const pass<Op>& job) {
  using total = typename Op::total;
  using reader = column_reader<Op, u32>;
  const u32 width = job.chosen.width;
  const u32 hot = job.chosen.hot_groups;
  const u32 in_shared = job.chosen.shared_groups;
  const u32 replicas = job.chosen.replicas;
  const u32 chunks = job.rows / reader::chunk_rows(width);
  const u32 batches = job.batches();
  constexpr u32 least_stripe_chunks = 6;  // each stripe clears and flushes all the slots
  const u32 stripes = stripe_count(gridDim.x, batches, chunks / least_stripe_chunks);

  const u32 within = lane() / (warp_size / width);
  total* const slots = dynamic_shared<total>();
  const u32 cold_start = (hot + 1) * warp_size;
  const u32 hot_offset = lane() % (warp_size / width) * width + within;
  const u32 cold_offset = cold_start - (hot + 1) * replicas + lane() % replicas;

  for (u32 task = blockIdx.x; task < stripes * batches; task += gridDim.x) {
    const u32 first_column = task % batches * width;
    fill(slots, cold_start + (in_shared - hot) * replicas, Op::identity(), threadIdx.x, blockDim.x);
    __syncthreads();

    total* const totals = job.totals(first_column);
    u32 run_number = 0;
    total run = Op::identity();
    const auto end_run = [&] {
      if (run_number > in_shared) {
        Op::combine_atomically(totals + std::size_t{run_number - 1} * width + within, run);
      } else {
        Op::combine_atomically(
            slots + (run_number <= hot ? run_number * warp_size + hot_offset : run_number * replicas + cold_offset),
            run);
      }
    };
    const auto add = [&](numbered<total> row) {
      if (row.number == run_number) {
        run = Op::combine(run, row.value);
        return;
      }
      end_run();
      run_number = row.number;
      run = row.value;
    };
    // Each warp has contiguous rows, so that on sorted input warps are in different groups. Lanes past the last
    // column repeat it, into staged totals that nobody reads.
    const range mine =
        range{0, chunks}.part(task / batches, stripes).part(threadIdx.x / warp_size, blockDim.x / warp_size);
    reader(job.op, job.columns[min(first_column + within, job.count - 1)], job.work.numbers, width)
        .read(mine, false, [&](numbered<total> a, numbered<total> b) {
          add(a);
          add(b);
        });
    if (run_number != 0) { end_run(); }

    __syncthreads();
    flush_slots<Op>(slots + warp_size, hot, warp_size / width, width, totals, threadIdx.x, blockDim.x);
    flush_slots<Op>(slots + cold_start, in_shared - hot, replicas, 1, totals + hot, threadIdx.x, blockDim.x);
    __syncthreads();
  }
  return chunks * reader::chunk_rows(width);
}

}  // namespace tuned_groupby::detail
