// The baselines' second stage: atomics on replicated slots in shared memory or, in the fallback, on the output.
#pragma once

#include "mapping.cuh"

namespace kduel::kernels::groupby::baseline {

struct job {
  mapping map;
  const column* columns;
  u32 rows;
  u32* group_sizes;
  u32* group_count;
  replication_rule rule;
  u32 slot_budget;
  block_load load;
};

template <class Op>
__device__ typename Op::total* totals_of(const column& target) {
  return static_cast<typename Op::total*>(target.results);
}

template <class Op>
__device__ typename Op::total value_at(const Op& op, const column& source, u32 row) {
  return op.lift(__ldg(static_cast<const typename Op::value*>(source.values) + row));
}

template <class Op>
__device__ void add_to_output(const column& target, u32 group, typename Op::total total) {
  Op::combine_atomically(totals_of<Op>(target) + group, total);
  if (target.valid != nullptr && target.result_valid[group] == 0) { target.result_valid[group] = 1; }
}

/// Each row of the grid takes a column, and the last the count.
template <class Op>
__global__ void clear_outputs(const job given) {
  const u32 groups = given.map.state->groups();
  if (blockIdx.y == given.load.value_columns) {
    if (grid_thread() == 0) { *given.group_count = groups; }
    tuned_groupby::detail::fill(given.group_sizes, groups, 0U, grid_thread(), grid_threads());
    return;
  }
  const column target = given.columns[blockIdx.y];
  for (u32 group = grid_thread(); group < groups; group += grid_threads()) {
    totals_of<Op>(target)[group] = Op::identity();
    if (target.valid != nullptr) { target.result_valid[group] = 0; }
  }
}

struct pass_slots {
  u32 count;  // in each column
  pass_columns held;
};

/// The slots of one pass: for each column its totals and then its validity bytes, and after them all the counts.
template <class Op>
struct shared_slots : pass_slots {
  [[nodiscard]] __device__ u8* start_of(u32 index) const {
    return tuned_groupby::detail::dynamic_shared<u8>() + index * column_bytes(count, sizeof(typename Op::total));
  }
  [[nodiscard]] __device__ typename Op::total* totals(u32 index) const {
    return reinterpret_cast<typename Op::total*>(start_of(index));
  }
  [[nodiscard]] __device__ u8* valid(u32 index) const {
    return start_of(index) + padded(count * sizeof(typename Op::total));
  }
  [[nodiscard]] __device__ u32* sizes() const { return reinterpret_cast<u32*>(start_of(held.values)); }

  __device__ void clear() const {
    for (u32 cell = threadIdx.x; cell < held.values * count; cell += block_threads) {
      totals(cell / count)[cell % count] = Op::identity();
      valid(cell / count)[cell % count] = 0;
    }
    for (u32 slot = threadIdx.x; held.count && slot < count; slot += block_threads) { sizes()[slot] = 0; }
  }

  /// `replica_start` is the first slot of this thread's replica.
  __device__ void add_rows(const Op& op, const job& given, const column* columns, u32 replica_start) const {
    for (u32 start = grid_thread(); start < given.rows; start += rows_in_flight * grid_threads()) {
      const auto row = [&](int i) { return start + i * grid_threads(); };
      u32 group[rows_in_flight];
#pragma unroll
      for (int i = 0; i < rows_in_flight; ++i) {
        group[i] = row(i) < given.rows ? given.map.row_groups[row(i)] : nothing;
      }
      for (u32 index = 0; index < held.values; ++index) {
        const column source = columns[index];
        typename Op::total value[rows_in_flight];
        bool counts[rows_in_flight];
#pragma unroll
        for (int i = 0; i < rows_in_flight; ++i) {
          const u32 in_range = min(row(i), given.rows - 1);
          value[i] = value_at(op, source, in_range);
          counts[i] = is_valid(source.valid, in_range) && group[i] != nothing;
        }
#pragma unroll
        for (int i = 0; i < rows_in_flight; ++i) {
          if (!counts[i]) { continue; }
          Op::combine_atomically(totals(index) + replica_start + group[i], value[i]);
          if (source.valid != nullptr) { valid(index)[replica_start + group[i]] = 1; }
        }
      }
#pragma unroll
      for (const u32 counted : group) {
        if (held.count && counted != nothing) { atomicAdd(sizes() + replica_start + counted, 1); }
      }
    }
  }

  __device__ void flush(const job& given, const column* columns, const u32* global_groups, u32 groups) const {
    for (u32 cell = threadIdx.x; cell < held.values * count; cell += block_threads) {
      const u32 index = cell / count;
      const u32 slot = cell % count;
      if (columns[index].valid == nullptr || valid(index)[slot] != 0) {
        add_to_output<Op>(columns[index], global_groups[slot % groups], totals(index)[slot]);
      }
    }
    for (u32 slot = threadIdx.x; held.count && slot < count; slot += block_threads) {
      atomicAdd(given.group_sizes + global_groups[slot % groups], sizes()[slot]);
    }
  }
};

/// A block's whole work. `with_op(action)` calls the action with the aggregation, and
/// `add_rows(slots, first_column, replica_start)` adds this thread's rows to the slots.
template <class WithOp, class AddRows>
__device__ void aggregate_in_passes(const job& given, WithOp with_op, AddRows add_rows) {
  __shared__ u32 global_groups[most_block_groups];
  __shared__ u32 factor;
  if (given.map.state->fits_in_shared == 0) { return; }
  const u32 groups = given.map.block_groups[blockIdx.x];
  if (groups == 0) { return; }
  if (threadIdx.x == 0) { factor = replication_factor(given.rule, given.slot_budget, groups, given.load); }
  if (threadIdx.x < groups) {
    global_groups[threadIdx.x] =
        given.map.group_of_owner[given.map.block_owners[blockIdx.x * most_block_groups + threadIdx.x]];
  }
  __syncthreads();

  pass_slots slots{factor * groups, {}};
  u32 passes = 0;
  for (u32 first = 0; !slots.held.count; first += slots.held.values, ++passes) {
    slots.held = columns_in_pass(first, slots.count, given.load);
    with_op([&]<class Op>(const Op& /*op*/) { shared_slots<Op>{slots}.clear(); });
    __syncthreads();
    add_rows(slots, first, threadIdx.x % factor * groups);
    __syncthreads();
    with_op([&]<class Op>(const Op& /*op*/) {
      shared_slots<Op>{slots}.flush(given, given.columns + first, global_groups, groups);
    });
    __syncthreads();
  }
  if (grid_thread() == 0) {
    given.map.state->factor = factor;
    given.map.state->passes = passes;
  }
}

/// It must have the grid of `map_within_blocks`, so that each block gets the same rows.
template <class Op>
__global__ void __launch_bounds__(block_threads) aggregate_in_shared_memory(const Op op, const job given) {
  aggregate_in_passes(
      given, [&](auto action) { action(op); },
      [&](const pass_slots& slots, u32 first, u32 replica_start) {
        shared_slots<Op>{slots}.add_rows(op, given, given.columns + first, replica_start);
      });
}

template <class Op>
__global__ void fall_back_to_global_atomics(const Op op, const job given) {
  if (given.map.state->fits_in_shared != 0) { return; }
  for (u32 row = grid_thread(); row < given.rows; row += grid_threads()) {
    const u32 owner = given.map.row_groups[row];
    if (owner == nothing) { continue; }
    const u32 group = given.map.group_of_owner[owner];
    atomicAdd(given.group_sizes + group, 1);
#pragma unroll 4
    for (u32 index = 0; index < given.load.value_columns; ++index) {
      const column source = given.columns[index];
      const auto value = value_at(op, source, row);
      if (is_valid(source.valid, row)) { add_to_output<Op>(source, group, value); }
    }
  }
}

/// Each row of the grid takes a column.
template <class Op>
__global__ void finish_outputs(const Op op, const job given) {
  const column target = given.columns[blockIdx.y];
  const u32 groups = given.map.state->groups();
  for (u32 group = grid_thread(); group < groups; group += grid_threads()) {
    const bool null = target.valid != nullptr && target.result_valid[group] == 0;
    static_cast<typename Op::result*>(target.results)[group] = null ? 0 : op.lower(totals_of<Op>(target)[group]);
  }
}

}  // namespace kduel::kernels::groupby::baseline
