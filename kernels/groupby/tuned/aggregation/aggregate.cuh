// The kernels that turn numbered rows into results.
#pragma once

#include "atomics.cuh"
#include "private_slots.cuh"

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

/// Lets L2 evict the staged totals again like any other lines.
__device__ inline void release_from_cache([[maybe_unused]] const void* first, [[maybe_unused]] std::size_t bytes) {
#if __CUDA_ARCH__ >= 800
  const std::size_t start = __cvta_generic_to_global(first) / line_bytes * line_bytes;
  for (std::size_t at = std::size_t{grid_thread()} * line_bytes; at < bytes + line_bytes;
       at += std::size_t{grid_threads()} * line_bytes) {
    asm volatile("applypriority.global.L2::evict_normal [%0], 128;" ::"l"(start + at));
  }
#endif
}

/// A cooperative launch. It plans on the device, so that the host never has to wait for the number of groups.
/// The two forms want opposite shapes of block, so both are queued, and the one that does not apply returns at once.
template <class Op, bool FewKeys>
__global__ void __launch_bounds__(aggregate_threads<FewKeys>, 1)
    aggregate_numbered_rows(const __grid_constant__ aggregate_arguments<Op> given) {
  if (given.work.has_few_keys() != FewKeys || given.work.is_finished()) { return; }
  if (!FewKeys && !given.follows_another && given.work.state->numbering.adding.stages == 1) { return; }
  const auto grid = cooperative_groups::this_grid();
  const u32 groups = *given.group_count;
  const plan chosen = make_plan(given.tuned, {given.rows, groups, given.columns.count, sizeof(typename Op::total),
                                              FewKeys, given.work.state->numbering.seen.scattered});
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
    const pass<Op> job{given.op, given.columns.each + first, count, given.rows, chosen, given.work, given.work.table};
    if (first > 0) { grid.sync(); }
    clear_totals(job, {0, groups});
    grid.sync();
    u32 done = 0;
    if constexpr (FewKeys) {
      done = accumulate_privately(job);
    } else {
      done = accumulate_atomically(job);
    }
    // The last threads of the grid have the least other work.
    accumulate_rest(job, done, grid_threads() - 1 - grid_thread(), grid_threads());
    if (needs_writing(job, given.columns.nullable)) {
      grid.sync();
      write_results(job, groups);
    }
  }
  if (chosen.keeps_in_cache) {
    release_from_cache(given.work.table,
                       std::size_t{groups} * padded_columns(chosen.pass_columns) * sizeof(typename Op::total));
  }
}

/// Finds the results that equal the identity although their group has values: a sum of 0, a minimum of only NaN.
template <class Op>
__global__ void settle_nulls(const __grid_constant__ aggregate_arguments<Op> given) {
  if (given.work.state->any_doubtful == 0 || given.work.is_finished()) { return; }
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
