// Adds rows with few keys to their totals, without atomics.
#pragma once

#include "column_reader.cuh"
#include "totals.cuh"

namespace tuned_groupby::detail {

/// A warp takes a stripe of one column, and each lane has a slot for every group, in a bank of its own. So neither the
/// number of groups nor their skew changes the time. Returns the number of rows done.
template <class Op>
__device__ u32 accumulate_privately(const pass<Op>& job) {
  using total = typename Op::total;
  using reader = column_reader<Op, u8, private_loads>;
  const u32 chunks = job.rows / reader::chunk_rows(1);
  const u32 warp = threadIdx.x / warp_size;
  const u32 workers = gridDim.x * job.chosen.warps;
  const u32 stripes = stripe_count(workers, job.count, chunks);
  // Multiprocessors get unequal shares of memory's speed, so long stripes leave an eighth to whoever is done first.
  const u32 dealt = chunks / stripes >= 16 ? chunks - chunks / 8 : chunks;
  // That eighth goes in about eight helpings a warp, and in small ones, so that all warps end together.
  const u32 helping = min(chunks / stripes / 64 + 1, 8U);
  const u32 slot_count = (job.chosen.shared_groups + 1) * warp_size;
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
    const reader source(job.op, job.columns[column], job.work.numbers, 0, 1);
    for (range next = range{0, dealt}.part(task / job.count, stripes); next.begin < next.end;) {
      source.read(next, job.chosen.warps < self_sufficient_warps, add_pair);
      if (dealt == chunks) { break; }
      const u32 taken = lane() == 0 ? atomicAdd(job.work.state->chunks_taken + column, helping) : 0;
      next.begin = dealt + __shfl_sync(all_lanes, taken, 0);
      next.end = min(next.begin + helping, chunks);
    }
    __syncwarp();
    flush_slots<Op>(slots + warp_size, {0, job.chosen.shared_groups}, warp_size, job.totals(column), lane(), warp_size);
    __syncwarp();
  }
  return chunks * reader::chunk_rows(1);
}

}  // namespace tuned_groupby::detail
