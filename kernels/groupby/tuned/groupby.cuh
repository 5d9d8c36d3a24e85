// A GPU groupby for any number of groups: the header to include. This folder needs only the CUDA toolkit and C++20.
// The work goes on one stream, and the host does not wait for the device.
//
// There are two algorithms. A small input takes the first, and any other the two stages of the second.
//
//   small_input/    One launch. Each block sorts its rows by key, folds each run and adds it to the output.
//                   Start at block_sort.cuh; tiling.hpp decides what is small.
//   numbering/      Stage 1 gives each row the number of its group, and counts the groups' rows. few_keys.cuh tries
//                   one byte a row, and many_keys.cuh takes over with four if that gives up.
//   aggregation/    Stage 2 adds each value to the total of its row's number. Start at aggregate.cuh.
//
//   columns.cuh     The keys and values that a caller passes.
//   operators.cuh   Sum, minimum and maximum.
//   plan.hpp        The tuning, and how stage 2 chooses its path.
//   workspace.cuh   What the kernels hand on in scratch memory.
//   primitives.cuh  Device utilities.
//
// A tile is all the rows of one block of a small input. A chunk is the rows that a warp or a block of the two stages
// loads at once, and a stripe is a run of chunks. A pass is the columns whose totals are built up together.
#pragma once

#include "aggregation/aggregate.cuh"
#include "numbering/few_keys.cuh"
#include "numbering/many_keys.cuh"
#include "small_input/block_sort.cuh"

#include <span>

namespace tuned_groupby {

/// Reads the limits of the current device.
inline cudaError_t tuning_for_device(tuning& tuned) {
  int device = 0;
  cudaError_t status = cudaGetDevice(&device);
  const auto limit = [&](cudaDeviceAttr attribute) {
    int value = 0;
    if (status == cudaSuccess) { status = cudaDeviceGetAttribute(&value, attribute, device); }
    return static_cast<u32>(value);
  };
  tuned.multiprocessors = limit(cudaDevAttrMultiProcessorCount);
  tuned.cache_bytes = limit(cudaDevAttrL2CacheSize) / 2;  // the rest is for the input that streams through
  // Shared memory is taken from L1, which needs room for the loads in flight. A small card has none to give up.
  constexpr u32 left_to_l1 = 32 * 1024;
  const u32 shared_bytes = limit(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  tuned.shared_bytes = shared_bytes > 4 * left_to_l1 ? shared_bytes - left_to_l1 : shared_bytes;
  return status;
}

namespace detail {

inline bool is_aligned(const void* address) { return reinterpret_cast<std::uintptr_t>(address) % 16 == 0; }

struct launch_shape {
  dim3 blocks;
  u32 threads;
  u32 shared_bytes = 0;  // a kernel that has any is launched cooperatively
};

/// Launches kernels until one fails, and keeps that failure.
struct launcher {
  cudaStream_t stream;
  u32 shared_limit;
  cudaError_t status = cudaSuccess;

  template <class... Parameters>
  void launch(void (*kernel)(Parameters...), const launch_shape& shape, const Parameters&... arguments) {
    cudaLaunchAttribute cooperative{.id = cudaLaunchAttributeCooperative};
    cooperative.val.cooperative = shape.shared_bytes > 0 ? 1 : 0;
    if (status == cudaSuccess && shape.shared_bytes > 0) {
      status = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_limit);
    }
    const cudaLaunchConfig_t config{shape.blocks, shape.threads, shape.shared_bytes, stream, &cooperative, 1};
    if (status == cudaSuccess) { status = cudaLaunchKernelEx(&config, kernel, arguments...); }
  }
};

template <class Keys>
void number_rows(launcher& queue, const tuning& tuned, const Keys& keys, const workspace& work, u32 total_bytes) {
  if (work.tries_few_keys) {
    queue.status = cudaMemsetAsync(work.state, 0, sizeof(progress), queue.stream);
    const u32 chunks = divide_up(keys.rows, few_keys_threads * few_keys_batch<Keys>);
    queue.launch(number_few_keys<Keys>,
                 {least(chunks, few_keys_resident_blocks * tuned.multiprocessors), few_keys_threads}, keys, work,
                 few_keys_limit(tuned, total_bytes));
  }
  const u32 blocks = least(divide_up(keys.rows, many_keys_threads), tuned.multiprocessors);
  const u32 capacity = keys.capacity();
  const u32 final_slots = final_table_slots(tuned, capacity);
  const u32 first_slots = least(tuned.first_table_slots, final_slots);
  // A byte counter pays only if its block sees the group more than once, and its total must be among those zeroed.
  const u32 countable = least(least(capacity, first_slots), keys.rows / blocks);
  constexpr u32 fixed_bytes = row_counter::word_bytes + sizeof(number_desk);
  // With the 1 KiB that a block reserves this is 132 KiB, one of the sizes at which L1, which caches keys, shrinks.
  constexpr u32 most_counting_bytes = 131 * 1024;
  const u32 byte_groups = least(most(countable, row_counter::word_groups) - row_counter::word_groups,
                                least(tuned.shared_bytes, most_counting_bytes) - fixed_bytes) /
                          16 * 16;
  queue.launch(number_many_keys<Keys>, {blocks, many_keys_threads, fixed_bytes + byte_groups}, keys, work,
               many_keys_sizes{first_slots, final_slots, capacity, byte_groups, tuned.frequent_key_rows});
}

template <class Op>
void aggregate(launcher& queue, const aggregate_arguments<Op>& given) {
  // A small input is spread thinly, since its time is latency: a block for this many values, and a warp for this many.
  constexpr u32 block_values = 1024;
  constexpr u32 warp_values = 256;
  constexpr u32 least_warps = 8;  // to clear and flush the block's slots
  const tuning& tuned = given.tuned;
  const u64 values = u64{given.rows} * given.columns.count;
  const u32 blocks = least<u64>(divide_up(values, block_values), tuned.multiprocessors);
  // A warp with no values to add would still take its turn at planning.
  const u32 warps = most<u32>(least<u64>(divide_up(values, blocks * warp_values), atomic_warps), least_warps);
  if (given.work.tries_few_keys) {
    queue.launch(aggregate_numbered_rows<Op, true>, {blocks, aggregate_threads<true>, tuned.shared_bytes}, given);
  }
  queue.launch(aggregate_numbered_rows<Op, false>, {blocks, warps * warp_size, tuned.shared_bytes}, given);
  if (given.columns.nullable) {
    // Where the rows alone would not fill the device, the columns are shared out too.
    constexpr u32 threads = 512;  // four such blocks fill a multiprocessor
    const u32 resident = 4 * tuned.multiprocessors;
    const u32 row_blocks = least(divide_up(given.rows, threads), resident);
    queue.launch(settle_nulls<Op>, {{row_blocks, least(resident / row_blocks, given.columns.count)}, threads}, given);
  }
}

}  // namespace detail

/// The scratch memory that `groupby` needs. It depends on the number of rows, never on the keys.
template <class Op, class Keys>
std::size_t scratch_bytes(const tuning& tuned, const Keys& keys, std::size_t columns) {
  return detail::lay_out<Op>(tuned, keys, columns).bytes;
}

/// Finds the distinct `keys`, in any order, counts their rows, and aggregates each of `columns` with `op`.
/// `columns` itself is in host memory; `scratch` is 16-byte aligned device memory that may hold anything.
template <class Op, class Keys>
cudaError_t groupby(const tuning& tuned, const Keys& keys, Op op,
                    std::type_identity_t<std::span<const value_column<Op>>> columns, void* scratch,
                    cudaStream_t stream = nullptr) {
  using namespace detail;
  if (keys.rows >= 1U << 31U || tuned.multiprocessors == 0 || tuned.shared_bytes < least_shared_bytes ||
      tuned.rows_per_shared_group == 0 || tuned.first_table_slots == 0) {
    return cudaErrorInvalidValue;
  }
  bool aligned = is_aligned(scratch);
  for (const auto* part : keys.parts) { aligned &= is_aligned(part); }
  for (const auto& column : columns) { aligned &= is_aligned(column.values); }
  if (!aligned) { return cudaErrorMisalignedAddress; }
  if (keys.rows == 0) { return cudaMemsetAsync(keys.group_count, 0, sizeof(u32), stream); }

  const scratch_layout at = lay_out<Op>(tuned, keys, columns.size());
  auto* const bytes = static_cast<u8*>(scratch);
  const workspace work{static_cast<progress*>(scratch), bytes + at.numbers, bytes + at.table, bytes + at.doubtful,
                       keys.rows * most<u64>(columns.size(), 1) >= tuned.few_keys_from_values};
  launcher queue{stream, tuned.shared_bytes};
  if (const tiling cut = make_tiling(tuned, keys.rows, columns.size()); cut.tiles > 0) {
    // Its entries are at most half as wide as the key table's, so it fits in that table's memory.
    const row_table table{static_cast<u32*>(work.table), std::bit_ceil(final_table_slots(tuned, keys.capacity())),
                          keys.rows};
    queue.launch(group_small_input<Keys, Op>, {cut.tiles, cut.threads, cut.shared_bytes()},
                 small_arguments<Keys, Op>{keys, op, cut, table, work, column_list<Op>(columns)});
    return queue.status;
  }
  number_rows(queue, tuned, keys, work, sizeof(typename Op::total));
  for (std::size_t first = 0; first < columns.size(); first += launch_columns) {
    aggregate<Op>(queue, {.op = op,
                          .rows = keys.rows,
                          .follows_another = first > 0,
                          .group_count = keys.group_count,
                          .work = work,
                          .tuned = tuned,
                          .columns = column_list<Op>(
                              columns.subspan(first, least<std::size_t>(launch_columns, columns.size() - first)))});
  }
  return queue.status;
}

/// Waits for a `groupby` of some rows and columns, and reads how it aggregated the last of them.
inline cudaError_t read_plan(plan& chosen, const void* scratch, cudaStream_t stream = nullptr) {
  static_assert(offsetof(detail::progress, chosen) == 0);
  const cudaError_t status = cudaMemcpyAsync(&chosen, scratch, sizeof(plan), cudaMemcpyDeviceToHost, stream);
  return status != cudaSuccess ? status : cudaStreamSynchronize(stream);
}

}  // namespace tuned_groupby
