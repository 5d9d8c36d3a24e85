// The aggregation kernel of the `cudf_` variants. It has the slots and the passes of the lean baselines, but adds to
// them as cuDF does: one element at a time, in one kernel for all types.
#pragma once

#include "../tuned/operators.cuh"
#include "../variants.hpp"
#include "aggregation.cuh"

#include <cuda/atomic>

namespace kduel::kernels::groupby::baseline {

// What cuDF's kernel is launched with on an H100.
constexpr u32 cudf_resident_blocks = 7;
constexpr u32 cudf_shared_bytes = 16624;

/// What the kernel learns about a column only at run time. The count is one more column, after the values.
struct column_kind {
  value_type type;
  aggregation operation;
  bool counts_rows;
};

template <class Action>
__device__ __forceinline__ void with_operator_of(const column_kind& kind, Action action) {
  const auto of_type = [&]<class T>(T /*example*/) {
    if (kind.operation == aggregation::sum) { return action(tuned_groupby::sum<T>{}); }
    // Choosing between the two objects themselves would put them in local memory.
    constexpr auto for_minimum = tuned_groupby::minimum<T>.reversal;
    constexpr auto for_maximum = tuned_groupby::maximum<T>.reversal;
    action(tuned_groupby::extreme<T>{kind.operation == aggregation::min ? +for_minimum : +for_maximum});
  };
  switch (kind.type) {
    case value_type::f64: return of_type(double{});
    case value_type::f32: return of_type(float{});
    case value_type::i32: return of_type(std::int32_t{});
    case value_type::i64: return of_type(std::int64_t{});
  }
}

/// It takes a generic pointer, so the hardware finds out at run time that a slot is in shared memory.
template <class T>
using system_atomic = cuda::atomic_ref<T, cuda::thread_scope_system>;

/// The hardware has no atomics on bytes, so this swaps the word around the byte until no neighbour gets in between.
/// Lanes that have to try again fall behind their warp, which is what makes this kernel slow: see docs/groupby.md.
__device__ inline void set_by_swapping(u8* flag) {
  const u32 within = reinterpret_cast<std::uintptr_t>(flag) % sizeof(u32);
  const system_atomic<u32> word(*reinterpret_cast<u32*>(flag - within));
  u32 seen = word.load(cuda::memory_order_relaxed);
  while (!word.compare_exchange_strong(seen, seen | 1U << (8 * within), cuda::memory_order_relaxed)) {}
}

template <aggregation_kernel Kernel, class Op>
__device__ void add_element(const Op& op, const column& source, u32 row, typename Op::total* total, u8* flag) {
  if (!is_valid(source.valid, row)) { return; }
  if (*flag == 0) {
    if constexpr (Kernel == aggregation_kernel::cudf_plain_flag) {
      *flag = 1;
    } else {
      set_by_swapping(flag);
    }
  }
  const system_atomic<typename Op::total> slot(*total);
  if constexpr (Op::total_is_result) {
    slot.fetch_add(value_at(op, source, row), cuda::memory_order_relaxed);
  } else {
    slot.fetch_min(value_at(op, source, row), cuda::memory_order_relaxed);
  }
}

/// It must have the grid of `map_within_blocks`. `kinds` has an entry for each column, and one for the count.
template <aggregation_kernel Kernel>
__global__ void __launch_bounds__(block_threads, cudf_resident_blocks)
    aggregate_like_cudf(const column_kind* kinds, const job given) {
  const auto add_rows = [&](const pass_slots& slots, u32 first, u32 replica_start) {
    const u32 each_column = column_bytes(slots.count, given.load.value_bytes);
    const u32 columns = slots.held.values + (slots.held.count ? 1 : 0);
    for (u32 row = grid_thread(); row < given.rows; row += grid_threads()) {
      const u32 group = given.map.row_groups[row];
      if (group == nothing) { continue; }
      const u32 slot = replica_start + group;
      for (u32 index = 0; index < columns; ++index) {
        const column_kind kind = kinds[first + index];
        u8* const start = tuned_groupby::detail::dynamic_shared<u8>() + index * each_column;
        if (kind.counts_rows) {
          system_atomic<u32>(reinterpret_cast<u32*>(start)[slot]).fetch_add(1, cuda::memory_order_relaxed);
          continue;
        }
        const column source = given.columns[first + index];
        with_operator_of(kind, [&]<class Op>(const Op& op) {
          using total = typename Op::total;
          add_element<Kernel>(op, source, row, reinterpret_cast<total*>(start) + slot,
                              start + padded(slots.count * sizeof(total)) + slot);
        });
      }
    }
  };
  aggregate_in_passes(given, [&](auto action) { with_operator_of(kinds[0], action); }, add_rows);
}

}  // namespace kduel::kernels::groupby::baseline
