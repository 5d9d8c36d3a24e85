// The baselines: the design of cuDF's hash groupby, under either replication rule and with any aggregation kernel.
// Both paths are queued and the wrong one returns at once, which costs less than asking the device which is needed.
#include "../common/device_limit.cuh"
#include "baseline/cudf_aggregation.cuh"
#include "typed_query.cuh"
#include "variants.hpp"

#include <vector>

namespace kduel::kernels::groupby {
namespace {

using namespace baseline;
using tuned_groupby::detail::divide_up;
using tuned_groupby::detail::least;
using tuned_groupby::detail::most;

template <class Kernel>
u32 resident_per_multiprocessor(Kernel kernel) {
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, block_threads, 0));
  return blocks;
}

u32 set_slots(const query& asked) { return 2 * group_capacity(asked.types.key, asked.rows); }

/// The status and the global set, which share the first block of scratch memory.
std::size_t emptied_bytes(const query& asked) { return sizeof(status) + std::size_t{set_slots(asked)} * sizeof(u32); }

mapping allocate_mapping(device d, const query& asked, u32 blocks) {
  auto* const state = static_cast<status*>(d.scratch(emptied_bytes(asked)));
  check(cudaMemsetAsync(state, 0xff, emptied_bytes(asked), d.stream()));
  return {state,
          reinterpret_cast<u32*>(state + 1),
          set_slots(asked),
          d.scratch<u32>(asked.rows),
          d.scratch<u32>(asked.rows),
          d.scratch<u32>(blocks * most_block_groups),
          d.scratch<u32>(blocks)};
}

/// They stay on the device between launches.
struct column_tables {
  column* columns;
  column_kind* kinds;
};

column_tables find_tables(device d, const query& asked) {
  return {d.state<column>(asked.columns.size()), d.state<column_kind>(asked.columns.size() + 1)};
}

/// What cuDF takes, or for the lean kernel half of what full occupancy allows; but more where a slot budget needs it.
template <class Kernel>
u32 reserve_shared_memory(Kernel kernel, u32 resident, const block_load& load, const baseline_options& options) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel));
  const u32 block_limit = least<u32>(device_limit(cudaDevAttrMaxSharedMemoryPerBlockOptin) - attributes.sharedSizeBytes,
                                     options.most_shared_bytes);
  const u32 share = device_limit(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / resident -
                    device_limit(cudaDevAttrReservedSharedMemoryPerBlock) - attributes.sharedSizeBytes;
  const u32 usual = least(options.kernel == aggregation_kernel::lean ? share / 2 : cudf_shared_bytes, block_limit);
  if (options.rule == replication_rule::fixed32 || options.slot_budget == 0) { return usual; }

  const std::uint64_t needed = bytes_for_budget(options.slot_budget, load);
  if (needed > block_limit) {
    char cause[200];
    std::snprintf(cause, sizeof cause,
                  "slot_budget %u needs %zu bytes of shared memory for %u columns and a count, but this card gives a "
                  "block at most %u",
                  options.slot_budget, std::size_t{needed}, load.value_columns, block_limit);
    refuse(cause);
  }
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, block_limit));
  return most<u32>(usual, needed);
}

/// `types` is the kernel's first argument, from which it knows the type and the aggregation of the columns.
template <class Keys, class Op, class Types>
void launch(device d, const query& asked, const column* device_columns, const Keys& keys, Op op,
            void (*aggregate)(Types, job), std::type_identity_t<Types> types, const baseline_options& options) {
  const u32 multiprocessors = device_limit(cudaDevAttrMultiProcessorCount);
  u32 resident = least(resident_per_multiprocessor(map_within_blocks<Keys>), resident_per_multiprocessor(aggregate));
  if (options.kernel != aggregation_kernel::lean) { resident = least(resident, cudf_resident_blocks); }
  const u32 row_blocks = divide_up(asked.rows, block_threads);
  const u32 blocks = least(resident * multiprocessors, row_blocks);
  const u32 columns = asked.columns.size();
  block_load load{0, columns, sizeof(typename Op::total), asked.rows / blocks};
  load.shared_bytes = reserve_shared_memory(aggregate, resident, load, options);
  const job given{allocate_mapping(d, asked, blocks),
                  device_columns,
                  asked.rows,
                  asked.group_sizes,
                  asked.group_count,
                  options.rule,
                  options.slot_budget,
                  load};

  cudaStream_t stream = d.stream();
  const u32 full_grid = multiprocessors * device_limit(cudaDevAttrMaxThreadsPerMultiProcessor) / block_threads;
  const u32 fallback_blocks = least(full_grid, row_blocks);
  const u32 column_blocks = least(divide_up(full_grid, columns + 1), divide_up(keys.capacity(), 4 * block_threads));
  if (one_column_fits(load)) {
    map_within_blocks<<<blocks, block_threads, 0, stream>>>(keys, given.map);
  } else {
    check(cudaMemsetAsync(&given.map.state->fits_in_shared, 0, sizeof(u32), stream));
  }
  map_all_rows<<<fallback_blocks, block_threads, 0, stream>>>(keys, given.map);
  clear_outputs<Op><<<dim3(column_blocks, columns + 1), block_threads, 0, stream>>>(given);
  aggregate<<<blocks, block_threads, load.shared_bytes, stream>>>(types, given);
  fall_back_to_global_atomics<<<fallback_blocks, block_threads, 0, stream>>>(op, given);
  // A null sum is still the identity, which is zero.
  if (!Op::total_is_result) { finish_outputs<<<dim3(column_blocks, columns), block_threads, 0, stream>>>(op, given); }
  d.note("blocks", blocks);
  d.note("shared_bytes", load.shared_bytes);
}

}  // namespace

void prepare_baseline(device d, const query& asked) {
  std::vector<column_kind> kinds(asked.columns.size() + 1, {asked.types.value, asked.types.operation, false});
  kinds.back().counts_rows = true;
  const column_tables tables = find_tables(d, asked);
  check(cudaMemcpyAsync(tables.columns, asked.columns.data(), asked.columns.size_bytes(), cudaMemcpyHostToDevice,
                        d.stream()));
  check(cudaMemcpyAsync(tables.kinds, kinds.data(), kinds.size() * sizeof(column_kind), cudaMemcpyHostToDevice,
                        d.stream()));
  check(cudaStreamSynchronize(d.stream()));
}

void run_baseline(device d, const query& asked, const baseline_options& options) {
  if (asked.rows == 0) { return check(cudaMemsetAsync(asked.group_count, 0, sizeof(u32), d.stream())); }
  const column_tables tables = find_tables(d, asked);
  with_keys(asked, [&](const auto& keys) {
    with_operator(asked.types, [&]<class Op>(Op op) {
      using enum aggregation_kernel;
      if (options.kernel == lean) {
        return launch(d, asked, tables.columns, keys, op, aggregate_in_shared_memory<Op>, op, options);
      }
      const auto aggregate = options.kernel == cudf ? aggregate_like_cudf<cudf> : aggregate_like_cudf<cudf_plain_flag>;
      launch(d, asked, tables.columns, keys, op, aggregate, tables.kinds, options);
    });
  });
}

void note_baseline(device d, const query& asked) {
  if (asked.rows == 0) { return; }
  status seen{};
  check(cudaMemcpyAsync(&seen, d.scratch(emptied_bytes(asked)), sizeof seen, cudaMemcpyDeviceToHost, d.stream()));
  check(cudaStreamSynchronize(d.stream()));
  const bool replicated = seen.factor != nothing;
  d.note("path", seen.fits_in_shared != 0 ? "shared_memory" : "fallback");
  d.note("factor", replicated ? seen.factor : 1);
  d.note("passes", replicated ? seen.passes : 1);
}

}  // namespace kduel::kernels::groupby
