// The kernels that turn numbered rows into results.
#pragma once

#include "accumulate.cuh"

#include <cooperative_groups.h>

namespace tuned_groupby::detail {

template <bool FewKeys>
constexpr u32 aggregate_threads = (FewKeys ? private_warps : atomic_warps) * warp_size;

template <class Op>
struct aggregate_arguments {
  Op op;
  u32 rows;
  bool follows_another;
  const u32* group_count;
  workspace work;
  tuning tuned;
  column_list<Op> columns;
};

__device__ inline u32 number_of_row(const workspace& work, bool few_keys, u32 row) {
  return few_keys ? static_cast<const u8*>(work.numbers)[row] : static_cast<const u32*>(work.numbers)[row];
}

/// A lane takes several totals at once, so that their loads overlap.
constexpr u32 groups_per_lane = 4;

/// Calls `visit(column, group)` so that a lane can take that group and the next three at a stride of 32.
template <class Op, class Visit>
__device__ void for_each_cell(const pass<Op>& job, Visit visit) {
  constexpr u32 warp_groups = warp_size * groups_per_lane;
  const u32 items = divide_up(job.groups, warp_groups) * job.count;
  for (u32 item = threadIdx.x / warp_size * gridDim.x + blockIdx.x; item < items; item += grid_threads() / warp_size) {
    visit(item % job.count, item / job.count * warp_groups + lane());
  }
}

template <class Op>
__device__ void clear_totals(const pass<Op>& job) {
  if (job.chosen.width > 1) {
    fill(job.totals(0), std::size_t{job.groups} * job.batches() * job.chosen.width, Op::identity(), grid_thread(),
         grid_threads());
    return;
  }
  for_each_cell(job, [&](u32 column, u32 first) {
    auto* const totals = job.totals(column);
#pragma unroll
    for (u32 i = 0; i < groups_per_lane; ++i) {
      if (first + i * warp_size < job.groups) { totals[first + i * warp_size] = Op::identity(); }
    }
  });
}

/// The rows after the last whole chunk. They go to the last threads of the grid, which have the least other work.
template <class Op>
__device__ void accumulate_rest(const pass<Op>& job, u32 first_row) {
  const u32 rest = job.rows - first_row;
  for (u32 i = grid_threads() - 1 - grid_thread(); i < rest * job.count; i += grid_threads()) {
    const value_column<Op>& column = job.columns[i / rest];
    const u32 row = first_row + i % rest;
    const u32 number = number_of_row(job.work, job.chosen.route == path::private_slots, row);
    const auto value = job.op.lift(column.values[row]);
    if (number != 0 && is_valid(column.valid, row)) {
      Op::combine_atomically(job.totals(i / rest) + std::size_t{number - 1} * job.chosen.width, value);
    }
  }
}

/// A total that is not the identity has had a value. The others are written as null and left to `settle_nulls`, so
/// that the loops over rows need not track validity.
template <class Op>
__device__ void write_results(const pass<Op>& job) {
  for_each_cell(job, [&](u32 index, u32 first) {
    const value_column<Op>& column = job.columns[index];
    typename Op::total totals[groups_per_lane];
#pragma unroll
    for (u32 i = 0; i < groups_per_lane; ++i) {
      totals[i] = job.totals(index)[std::size_t{min(first + i * warp_size, job.groups - 1)} * job.chosen.width];
    }
#pragma unroll
    for (u32 i = 0; i < groups_per_lane; ++i) {
      const u32 group = first + i * warp_size;
      if (group >= job.groups) { break; }
      const bool doubtful = column.valid != nullptr && is_identity<Op>(totals[i]);
      column.results[group] = doubtful ? 0 : job.op.lower(totals[i]);
      if (column.valid != nullptr) { column.result_valid[group] = doubtful ? 0 : 1; }
      if (doubtful) { job.work.doubtful[group] = 1; }
      if (doubtful && job.work.state->any_doubtful == 0) { job.work.state->any_doubtful = 1; }
    }
  });
}

/// A cooperative launch. It plans on the device, so that the host never has to wait for the number of groups.
/// The two forms want opposite shapes of block, so both are queued, and the one that does not apply returns at once.
template <class Op, bool FewKeys>
__global__ void __launch_bounds__(aggregate_threads<FewKeys>, 1)
    aggregate_numbered_rows(const __grid_constant__ aggregate_arguments<Op> given) {
  if (given.work.has_few_keys() != FewKeys) { return; }
  const auto grid = cooperative_groups::this_grid();
  const u32 groups = *given.group_count;
  const plan chosen = make_plan(given.tuned, {given.rows, groups, given.columns.count, sizeof(typename Op::total),
                                              FewKeys, given.work.state->pattern.scattered});
  if (grid_thread() == 0) {
    const u32 earlier_passes = given.follows_another ? given.work.state->chosen.passes : 0;
    given.work.state->chosen = chosen;
    given.work.state->chosen.passes += earlier_passes;
    given.work.state->any_doubtful = 0;
  }
  if (FewKeys && grid_thread() < launch_columns) { given.work.state->chunks_taken[grid_thread()] = 0; }
  if (given.columns.nullable) { fill<u8>(given.work.doubtful, groups, 0, grid_thread(), grid_threads()); }

  for (u32 first = 0; first < given.columns.count; first += chosen.pass_columns) {
    const u32 count = min(chosen.pass_columns, given.columns.count - first);
    const pass<Op> job{given.op, given.columns.each + first, count, given.rows, groups, chosen, given.work};
    if (first > 0) { grid.sync(); }
    clear_totals(job);
    grid.sync();
    if constexpr (FewKeys) {
      accumulate_rest(job, accumulate_privately(job));
    } else {
      accumulate_rest(job, accumulate_atomically(job));
    }
    if (!Op::total_is_result || given.columns.nullable || chosen.width > 1) {
      grid.sync();
      write_results(job);
    }
  }
}

/// Finds the results that equal the identity although their group has values: a sum of 0, a minimum of only NaN.
template <class Op>
__global__ void settle_nulls(const __grid_constant__ aggregate_arguments<Op> given) {
  if (given.work.state->any_doubtful == 0) { return; }
  const bool few_keys = given.work.has_few_keys();
  for (u32 row = grid_thread(); row < given.rows; row += grid_threads()) {
    const u32 number = number_of_row(given.work, few_keys, row);
    if (number == 0 || given.work.doubtful[number - 1] == 0) { continue; }
    for (u32 i = blockIdx.y; i < given.columns.count; i += gridDim.y) {
      const value_column<Op>& column = given.columns.each[i];
      if (column.valid != nullptr && is_valid(column.valid, row) && column.result_valid[number - 1] == 0) {
        column.result_valid[number - 1] = 1;
        column.results[number - 1] = given.op.lower(Op::identity());
      }
    }
  }
}

}  // namespace tuned_groupby::detail
