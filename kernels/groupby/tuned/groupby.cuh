// A GPU groupby for any number of groups: the header to include. This folder needs only the CUDA toolkit and C++20.
// The work goes on one stream, and the host does not wait for the device.
//
// There are two algorithms. A small input takes the first, and any other the second, which has two stages.
//
//   small_input/    One launch. Each block sorts its rows by key, folds each run and adds it to the output.
//                   Start at block_sort.cuh; tiling.hpp decides what is small.
//   numbering/      Stage 1 gives each row the number of its group, and counts the groups' rows. few_keys.cuh tries
//                   one byte a row, and many_keys.cuh takes over if that gives up. That one does stage 2 as it goes,
//                   unless numbering_plan.hpp concludes from a sample of the keys that a launch of its own is faster.
//   aggregation/    Stage 2 adds each value to the total of its row's number. Start at aggregate.cuh.
//
//   columns.cuh     The keys and values that a caller passes.
//   operators.cuh   Sum, minimum and maximum.
//   plan.hpp        The tuning, and how stage 2 shares out its memory.
//   workspace.cuh   What the kernels hand on in scratch memory.
//   primitives.cuh  Device utilities.
//
// A tile is the rows that one block of a small input sorts. A chunk is the rows that a warp or a block of the two
// stages loads at once, and a stripe is a run of chunks. A pass is the columns whose totals are built up together, and
// a batch is those of them that a warp takes together. Measurements in comments are from an H100, and unless they say
// otherwise for 200 million rows with eight 8-byte columns.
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
void look_for_few_keys(launcher& queue, const tuning& tuned, const Keys& keys, const workspace& work, u32 total_bytes) {
  queue.status = cudaMemsetAsync(work.state, 0, sizeof(progress), queue.stream);
  const u32 chunks = divide_up(keys.rows, few_keys_threads * few_keys_batch<Keys>);
  queue.launch(number_few_keys<Keys>,
               {least(chunks, few_keys_resident_blocks * tuned.multiprocessors), few_keys_threads}, keys, work,
               few_keys_limit(tuned, total_bytes));
}

template <class Keys, class Op>
void group_in_tiles(launcher& queue, const tuning& tuned, const Keys& keys, Op op, const tiling& cut,
                    const workspace& work, std::span<const value_column<Op>> columns) {
  const row_table table{static_cast<u32*>(work.table), row_table_slots(keys.capacity()), keys.rows};
  const launch_shape shape{cut.blocks, cut.threads,
                           most<u32>(cut.shared_bytes(), cut.may_give_up ? sizeof(key_sample) : 0)};
  const auto launch = [&]<u32 Columns>(void (*kernel)(small_arguments<Keys, Op, Columns>)) {
    queue.launch(kernel, shape, {keys, op, cut, table, work, column_list<Op, Columns>(columns), tuned});
  };
  if (columns.size() > launch_columns) {
    launch(group_small_input<Keys, Op, most_tiled_columns, false>);
  } else if (keys.rows > cut.second_row || cut.may_give_up) {
    launch(group_small_input<Keys, Op, launch_columns, false>);
  } else {
    launch(group_small_input<Keys, Op, launch_columns, true>);
  }
}

template <class Keys, class Op>
void number_rows(launcher& queue, const Keys& keys, const aggregate_arguments<Op>& first, bool more_columns) {
  const tuning& tuned = first.tuned;
  const u32 shared_bytes = numbering_bytes(tuned, keys.rows, first.columns.count);
  const numbering_job job{.rows = keys.rows,
                          .capacity = keys.capacity(),
                          .blocks = least(divide_up(keys.rows, many_keys_threads), tuned.multiprocessors),
                          .free_bytes = shared_bytes - u32{sizeof(many_keys_block)},
                          .columns = first.columns.count,
                          .total_bytes = sizeof(typename Op::total),
                          .entry_bytes = sizeof(entry<typename Keys::word>),
                          .may_defer = may_defer(tuned, keys.rows, first.columns.count, first.work.tries_tiles)};
  queue.launch(number_many_keys<Keys, Op>, {job.blocks, many_keys_threads, shared_bytes},
               many_keys_arguments<Keys, Op>{keys, job, more_columns || first.columns.nullable, first});
}

template <class Op>
void aggregate(launcher& queue, const aggregate_arguments<Op>& given) {
  const tuning& tuned = given.tuned;
  const u32 blocks = tuned.multiprocessors;
  if (given.work.tries_few_keys) {
    queue.launch(aggregate_numbered_rows<Op, true>, {blocks, aggregate_threads<true>, tuned.shared_bytes}, given);
  }
  if (given.follows_another || may_defer(tuned, given.rows, given.columns.count, given.work.tries_tiles)) {
    queue.launch(aggregate_numbered_rows<Op, false>, {blocks, aggregate_threads<false>, tuned.shared_bytes}, given);
  }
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
      tuned.rows_per_shared_group == 0 || tuned.cached_groups < least_cached_groups) {
    return cudaErrorInvalidValue;
  }
  bool aligned = is_aligned(scratch);
  for (const auto* part : keys.parts) { aligned &= is_aligned(part); }
  for (const auto& column : columns) { aligned &= is_aligned(column.values); }
  if (!aligned) { return cudaErrorMisalignedAddress; }
  if (keys.rows == 0) { return cudaMemsetAsync(keys.group_count, 0, sizeof(u32), stream); }

  const scratch_layout at = lay_out<Op>(tuned, keys, columns.size());
  auto* const bytes = static_cast<u8*>(scratch);
  const tiling cut = make_tiling(tuned, keys.rows, columns.size());
  const workspace work{
      .state = static_cast<progress*>(scratch),
      .numbers = bytes + at.numbers,
      .table = bytes + at.table,
      .staging = bytes + at.staging,
      .doubtful = bytes + at.doubtful,
      .tries_few_keys = cut.blocks == 0 && keys.rows * most<u64>(columns.size(), 1) >= tuned.few_keys_from_values,
      .tries_tiles = cut.blocks > 0};
  launcher queue{stream, tuned.shared_bytes};
  if (work.tries_few_keys) { look_for_few_keys(queue, tuned, keys, work, sizeof(typename Op::total)); }
  if (work.tries_tiles) { group_in_tiles(queue, tuned, keys, op, cut, work, columns); }
  if (work.tries_tiles && !cut.may_give_up) { return queue.status; }
  for (std::size_t first = 0; first == 0 || first < columns.size(); first += launch_columns) {
    const aggregate_arguments<Op> given{
        .op = op,
        .rows = keys.rows,
        .follows_another = first > 0,
        .group_count = keys.group_count,
        .work = work,
        .tuned = tuned,
        .columns = column_list<Op>(columns.subspan(first, least<std::size_t>(launch_columns, columns.size() - first)))};
    if (first == 0) { number_rows(queue, keys, given, columns.size() > launch_columns); }
    if (!columns.empty()) { aggregate(queue, given); }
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
