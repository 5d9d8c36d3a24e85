// Where the totals of a pass build up in global memory, and how they become results.
#pragma once

#include "../operators.cuh"
#include "../workspace.cuh"

namespace tuned_groupby::detail {

/// The first groups may be staged beside those of the neighbouring columns. The others lie in the results themselves.
template <class Total>
struct column_totals {
  Total* staged;
  Total* results;
  u32 staged_groups;
  u32 width;

  [[nodiscard]] __device__ Total* of(u32 group) const {
    Total* const found = group < staged_groups ? staged + std::size_t{group} * width : results + group;
    __builtin_assume(__isGlobal(found));
    return found;
  }
};

/// Columns whose totals are built up together. A batch is `width` of them.
template <class Op>
struct pass {
  using total = typename Op::total;

  Op op;
  const value_column<Op>* columns;
  u32 count;
  u32 rows;
  const plan& chosen;
  const workspace& work;
  void* staging;

  [[nodiscard]] __device__ u32 batches() const { return (count + chosen.width - 1) >> width_bits(); }
  [[nodiscard]] __device__ u32 width_bits() const { return exponent_of(chosen.width); }

  [[nodiscard]] __device__ column_totals<total> totals(u32 column) const {
    const u32 within = column & (chosen.width - 1);
    return {static_cast<total*>(staging) + std::size_t{column - within} * chosen.staged_groups + within,
            reinterpret_cast<total*>(columns[min(column, count - 1)].results), chosen.staged_groups, chosen.width};
  }
};

/// A lane takes several totals at once, so that their loads overlap.
constexpr u32 groups_per_lane = 4;

/// Calls `visit(column, group, stride)` so that a lane can take that group and the next three at that stride. A warp
/// then covers whole sectors, both of the staged totals and of the results. The whole grid calls it.
template <class Op, class Visit>
__device__ void for_each_cell(const pass<Op>& job, range groups, Visit visit) {
  const u32 stride = warp_size >> job.width_bits();
  const u32 batches = job.batches();
  const u32 items = divide_up(groups.end - groups.begin, stride * groups_per_lane) * batches;
  for (u32 item = threadIdx.x / warp_size * gridDim.x + blockIdx.x; item < items; item += grid_threads() / warp_size) {
    const u32 column = item % batches * job.chosen.width + (lane() & (job.chosen.width - 1));
    const u32 first = groups.begin + item / batches * stride * groups_per_lane + (lane() >> job.width_bits());
    visit(column, first, stride);
  }
}

template <class Op>
__device__ void clear_totals(const pass<Op>& job, range groups) {
  for_each_cell(job, groups, [&](u32 column, u32 first, u32 stride) {
    const auto totals = job.totals(column);
    // The padding of staged totals too: L2 would fetch from memory a sector that is written only in part.
    const u32 end = column < job.count ? groups.end : min(groups.end, totals.staged_groups);
#pragma unroll
    for (u32 i = 0; i < groups_per_lane; ++i) {
      if (first + i * stride < end) { *totals.of(first + i * stride) = Op::identity(); }
    }
  });
}

/// A total that is not the identity has had a value. The others are written as null and left to `settle_nulls`, so
/// that the loops over rows need not track validity.
template <class Op>
__device__ void write_results(const pass<Op>& job, u32 groups) {
  for_each_cell(job, {0, groups}, [&](u32 index, u32 first, u32 stride) {
    if (index >= job.count) { return; }
    const value_column<Op> column = job.columns[index];
    const auto source = job.totals(index);
    typename Op::total totals[groups_per_lane];
#pragma unroll
    for (u32 i = 0; i < groups_per_lane; ++i) { totals[i] = *source.of(min(first + i * stride, groups - 1)); }
#pragma unroll
    for (u32 i = 0; i < groups_per_lane; ++i) {
      const u32 group = first + i * stride;
      if (group >= groups) { break; }
      const bool doubtful = column.valid != nullptr && is_identity<Op>(totals[i]);
      column.results[group] = doubtful ? 0 : job.op.lower(totals[i]);
      if (column.valid != nullptr) { column.result_valid[group] = doubtful ? 0 : 1; }
      if (doubtful) { job.work.doubtful[group] = 1; }
      if (doubtful && job.work.state->any_doubtful == 0) { job.work.state->any_doubtful = 1; }
    }
  });
}

/// Whether the totals are anything other than the finished results.
template <class Op>
__device__ bool needs_writing(const pass<Op>& job, bool nullable) {
  return !Op::total_is_result || nullable || job.chosen.staged_groups > 0;
}

/// Adds shared slots, laid out as [group][width][replica], to the totals of `groups`. A thread keeps to one column.
template <class Op>
__device__ void flush_slots(const typename Op::total* slots, range groups, u32 replicas,
                            const column_totals<typename Op::total>& totals, u32 thread, u32 threads) {
  const u32 width = totals.width;
  for (u32 index = thread / width; index < groups.end - groups.begin; index += threads / width) {
    auto total = Op::identity();
    // Each group starts at another replica, and so in another bank.
#pragma unroll 4
    for (u32 i = 0; i < replicas; ++i) {
      total = Op::combine(total,
                          slots[(index * width + (thread & (width - 1))) * replicas + ((index + i) & (replicas - 1))]);
    }
    if (!is_identity<Op>(total)) { Op::combine_atomically(totals.of(groups.begin + index), total); }
  }
}

__device__ inline u32 number_of_row(const workspace& work, bool few_keys, u32 row) {
  return few_keys ? static_cast<const u8*>(work.numbers)[row] : static_cast<const u32*>(work.numbers)[row];
}

/// Adds the rows after the last whole chunk.
template <class Op>
__device__ void accumulate_rest(const pass<Op>& job, u32 first_row, u32 thread, u32 threads) {
  const u32 rest = job.rows - first_row;
  for (u32 i = thread; i < rest * job.count; i += threads) {
    const value_column<Op>& column = job.columns[i / rest];
    const u32 row = first_row + i % rest;
    const u32 number = number_of_row(job.work, job.chosen.route == path::private_slots, row);
    const auto value = job.op.lift(column.values[row]);
    if (number != 0 && is_valid(column.valid, row)) {
      Op::combine_atomically(job.totals(i / rest).of(number - 1), value);
    }
  }
}

}  // namespace tuned_groupby::detail
