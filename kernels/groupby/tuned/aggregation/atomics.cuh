// Adds rows to their totals with atomics: in shared memory for the groups that have a slot there, else in L2.
#pragma once

#include "column_reader.cuh"
#include "totals.cuh"

#include <cuda/annotated_ptr>

namespace tuned_groupby::detail {

/// A lane's part in adding one batch of columns. It merges a run of one group in `run`, and adds that when it ends.
template <class Op, bool KeepInCache>
class batch_adder {
  using total = typename Op::total;

 public:
  __device__ batch_adder(const pass<Op>& job, u32 batch, total* slots)
      : hot_(job.chosen.hot_groups), in_shared_(job.chosen.shared_groups) {
    const plan& chosen = job.chosen;
    const u32 within = lane() * chosen.width / warp_size;
    const u32 column = batch * chosen.width + within;
    real_ = column < job.count ? ~0U : 0;
    column_ = min(column, job.count - 1);
    totals_ = job.totals(column_);
    const u32 cold_stride = chosen.replicas * chosen.width;
    const u32 cold_offset =
        (hot_ + 1) * (warp_size - cold_stride) + within * chosen.replicas + (lane() & (chosen.replicas - 1));
    hot_address_ = settled(__cvta_generic_to_shared(slots + lane()));
    cold_address_ = settled(__cvta_generic_to_shared(slots + cold_offset));
    cold_bytes_ = settled(cold_stride * sizeof(total));
    if (KeepInCache && chosen.keeps_in_cache) { kept_ = cuda::access_property::persisting{}; }
  }

  /// Lanes past the last column read that one again, and add nothing.
  [[nodiscard]] __device__ u32 column() const { return column_; }

  __device__ void add(numbered<total>& run, numbered<total> row) const {
    row.number &= real_;
    if (row.number == run.number) {
      run.value = Op::combine(run.value, row.value);
      return;
    }
    end(run);
    run = row;
  }

  __device__ void finish(numbered<total>& run) const {
    if (run.number != 0) { end(run); }
    run.number = 0;
  }

 private:
  /// Keeps the compiler from working a value out afresh for every row, which would cost 5%.
  __device__ static u32 settled(u32 value) { return __shfl_sync(all_lanes, value, lane()); }

  __device__ void end(const numbered<total>& run) const {
    if (run.number > in_shared_) {
      total* const into = totals_.of(run.number - 1);
      Op::combine_atomically(KeepInCache ? cuda::associate_access_property(into, kept_) : into, run.value);
    } else {
      const u32 address = run.number <= hot_ ? hot_address_ + run.number * warp_size * u32{sizeof(total)}
                                             : cold_address_ + run.number * cold_bytes_;
      Op::combine_atomically(static_cast<total*>(__cvta_shared_to_generic(address)), run.value);
    }
  }

  u32 hot_;
  u32 in_shared_;
  u32 column_;
  u32 real_;
  column_totals<total> totals_;
  u32 hot_address_;
  u32 cold_address_;
  u32 cold_bytes_;
  cuda::access_property kept_ = cuda::access_property::normal{};
};

/// A whole block calls it.
template <class Op>
__device__ void flush_batch(const pass<Op>& job, u32 batch, const typename Op::total* slots) {
  const plan& chosen = job.chosen;
  const auto totals = job.totals(batch * chosen.width + (threadIdx.x & (chosen.width - 1)));
  flush_slots<Op>(slots + warp_size, {0, chosen.hot_groups}, warp_size / chosen.width, totals, threadIdx.x, blockDim.x);
  flush_slots<Op>(slots + (chosen.hot_groups + 1) * warp_size, {chosen.hot_groups, chosen.shared_groups},
                  chosen.replicas, totals, threadIdx.x, blockDim.x);
}

/// For rows that have been numbered. A block takes a stripe of one batch. Returns the number of rows done.
template <class Op>
__device__ u32 accumulate_atomically(const pass<Op>& job) {
  using total = typename Op::total;
  using reader = column_reader<Op, u32, atomic_loads>;
  const u32 width = job.chosen.width;
  const u32 chunks = job.rows / reader::chunk_rows(width);
  const u32 batches = job.batches();
  constexpr u32 least_stripe_chunks = 6;  // each stripe clears and flushes all the slots
  const u32 stripes = stripe_count(gridDim.x, batches, chunks / least_stripe_chunks);
  total* const slots = dynamic_shared<total>();

  for (u32 task = blockIdx.x; task < stripes * batches; task += gridDim.x) {
    fill(slots, batch_slots(job.chosen), Op::identity(), threadIdx.x, blockDim.x);
    __syncthreads();
    const batch_adder<Op, true> adder(job, task % batches, slots);
    numbered<total> run{};
    // Each warp has contiguous rows, so that on sorted input warps are in different groups.
    const range mine =
        range{0, chunks}.part(task / batches, stripes).part(threadIdx.x / warp_size, blockDim.x / warp_size);
    reader(job.op, job.columns[adder.column()], job.work.numbers, 0, width, batches == 1)
        .read(mine, false, [&](numbered<total> a, numbered<total> b) {
          adder.add(run, a);
          adder.add(run, b);
        });
    adder.finish(run);
    __syncthreads();
    flush_batch(job, task % batches, slots);
    __syncthreads();
  }
  return chunks * reader::chunk_rows(width);
}

/// For rows that are being numbered. A warp takes every column of the chunk that it has just numbered, and a block
/// has slots for every batch.
template <class Op>
class chunk_adder {
  using total = typename Op::total;

 public:
  static constexpr u32 chunk_rows = 4 * warp_size;

  __device__ chunk_adder(const pass<Op>& job, total* slots) : job_(job), slots_(slots) {}

  /// A whole block calls it.
  __device__ void clear() const {
    fill(slots_, job_.batches() * batch_slots(job_.chosen), Op::identity(), threadIdx.x, blockDim.x);
  }

  __device__ void add(numbered<total>& run, u32 chunk, const u32* numbers) const {
    // With few columns, a chunk has too few values for a lane's usual loads.
    constexpr int per_load = 16 / sizeof(typename Op::value);
    if (job_.chosen.width < per_load) {
      add_in_steps<chunk_rows / warp_size / per_load>(run, chunk, numbers);
    } else {
      add_in_steps<atomic_loads>(run, chunk, numbers);
    }
  }

  /// A whole block calls it.
  __device__ void flush(numbered<total>& run) const {
    if (job_.batches() == 1) { batch_adder<Op, false>(job_, 0, slots_).finish(run); }
    __syncthreads();
    for (u32 batch = 0; batch < job_.batches(); ++batch) { flush_batch(job_, batch, slots_of(batch)); }
  }

 private:
  [[nodiscard]] __device__ total* slots_of(u32 batch) const { return slots_ + batch * batch_slots(job_.chosen); }

  template <int Loads>
  __device__ void add_in_steps(numbered<total>& run, u32 chunk, const u32* numbers) const {
    using reader = column_reader<Op, u32, Loads>;
    const u32 width = job_.chosen.width;
    const u32 steps = width * chunk_rows / reader::chunk_rows(1);
    const u32 batches = job_.batches();
    for (u32 batch = 0; batch < batches; ++batch) {
      const batch_adder<Op, false> adder(job_, batch, slots_of(batch));
      reader(job_.op, job_.columns[adder.column()], numbers, chunk * chunk_rows, width)
          .read({chunk * steps, (chunk + 1) * steps}, false, [&](numbered<total> a, numbered<total> b) {
            adder.add(run, a);
            adder.add(run, b);
          });
      if (batches > 1) { adder.finish(run); }
    }
  }

  pass<Op> job_;
  total* slots_;
};

}  // namespace tuned_groupby::detail
