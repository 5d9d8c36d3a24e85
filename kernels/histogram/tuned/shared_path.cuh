// The path for bins that fit in shared memory, whole or in a few slices. Counters there are 32-bit whatever the
// output's width, because only those have a native shared-memory increment.
#pragma once

#include "compact_table.cuh"
#include "packed_flush.cuh"
#include "walk.cuh"

namespace tuned_histogram::detail {

/// Maps a sample to its place in [first, first + width), or to `width`.
/// Bytes are counted by value, and `entries` gets the bin of each value.
template <class Sample, bool Compact, class Rule>
__device__ auto slice_rule(const Rule& rule, u32 first, u32 width, u32* counters, u32* entries, u32 cells) {
  if constexpr (Compact) {
    return compact_table(Rule{rule.levels + first, width}, counters, entries, cells);
  } else if constexpr (sizeof(Sample) == 1) {
    if constexpr (Rule::searches) {  // fetch the levels all at once, or each step of the search waits for memory
      if (threadIdx.x <= rule.bins) { asm volatile("prefetch.global.L1 [%0];" ::"l"(rule.levels + threadIdx.x)); }
    }
    for (u32 i = threadIdx.x; i < byte_values; i += blockDim.x) { entries[i] = rule(static_cast<Sample>(i)); }
    return [](Sample sample) -> u32 { return static_cast<std::uint8_t>(sample); };
  } else if constexpr (Rule::searches) {
    return table_of_slice(rule, first, width, entries, cells);
  } else {
    return [=](Sample sample) { return min(rule(sample) - first, width); };
  }
}

/// Gives the last of the neighbouring lanes that have one bin the sum of their counts, and the others 0.
/// Without it, the many byte values of a wide bin would queue at one address.
__device__ inline u32 merge_lanes(u32 bin, u32 count) {
  const u32 lane = threadIdx.x % warp_threads;
  const u32 ends = __ballot_sync(all_lanes, __shfl_down_sync(all_lanes, bin, 1) != bin || lane == warp_threads - 1);
  const u32 first = warp_threads - __clz(static_cast<int>(ends & ((1U << lane) - 1)));
  const u32 through = warp_inclusive_sum(count);
  const u32 before = __shfl_sync(all_lanes, through - count, static_cast<int>(first));
  return (ends >> lane & 1U) != 0 ? through - before : 0;
}

template <class Sample, class Rule, bool Compact = false>
__global__ __launch_bounds__(Compact ? smaller_block_threads : block_threads,
                             1) void count_in_shared(input<Sample> in, Rule rule, output out, shared_plan layout,
                                                     u32* dispensers, packed_counts packed) {
  constexpr bool by_value = sizeof(Sample) == 1;
  walk own(dispensers, blockIdx.x / layout.slices, gridDim.x / layout.slices);
  uint4 next[vectors_in_flight] = {};
  in.load(next, own.index(), own.stride());  // under way while the block sets itself up

  const u32 first = blockIdx.x % layout.slices * layout.width;
  const u32 width = by_value ? byte_values : min(layout.width, out.bins - first);
  const u32 row = width + 1;
  const u32 spare = in.active_channels * row - 1;
  const u32 replicas = sizeof(Sample) <= 2 ? layout.replicas : 1;
  u32* counters = shared_words();
  block_fill(counters, (spare + 1) * replicas, 0);
  u32* entries = counters + (spare + 1) * replicas;
  const auto place = slice_rule<Sample, Compact>(rule, first, width, counters, entries, layout.cells);
  // Addresses are kept in bytes, so that finding a counter is one multiply-add.
  const u32 bin_bytes = replicas * sizeof(u32);
  const u32 own_replica = __cvta_generic_to_shared(counters + (threadIdx.x & (replicas - 1)));
  const u32 own_spare = own_replica + spare * bin_bytes;
  u32 rows[input<Sample>::vector_size];
  in.channel_offsets(rows, row * bin_bytes, own_replica);
  __syncthreads();
  if (dispensers != nullptr) { wait_for_previous_kernel(); }

  // Samples that do not count go to a spare counter, which costs less than a branch round the increment.
  while (own.before(in.vectors)) {
    const u32 index = own.index();
    uint4 current[vectors_in_flight];
    memcpy(current, next, sizeof current);
    own.advance();
    in.load(next, own.index(), own.stride());
#pragma unroll
    for (u32 k = 0; k < vectors_in_flight; ++k) {
      if (index + k * own.stride() >= in.vectors) { break; }
      const auto samples = unpack<Sample>(current[k]);
      u32 places[samples.size];
      if constexpr (Compact) { place.find(samples.items, places); }
#pragma unroll
      for (u32 j = 0; j < samples.size; ++j) {
        if constexpr (!Compact) { places[j] = place(samples.items[j]); }
        const u32 address = min(rows[j] + places[j] * bin_bytes, own_spare);
        atomicAdd(static_cast<u32*>(__cvta_shared_to_generic(address)), 1U);
      }
    }
  }
  __syncthreads();
  if constexpr (Compact) { place.erase(); }

  wait_for_previous_kernel();
  const auto count_at = [&](u32 channel, u32 i) {
    const u32* copies = counters + (channel * row + i) * replicas;
    if (replicas == 1) { return *copies; }
    u32 count = 0;
#pragma unroll 8
    for (u32 r = 0; r < warp_threads; ++r) { count += copies[(r + threadIdx.x) % warp_threads]; }
    return count;
  };
  if constexpr (by_value) {
    for (u32 i = threadIdx.x; i < in.active_channels * byte_values; i += blockDim.x) {
      const u32 bin = entries[i % byte_values];
      const u32 count = merge_lanes(bin, bin < out.bins ? count_at(i / byte_values, i % byte_values) : 0);
      if (count != 0 && bin < out.bins) { out.add(i / byte_values * out.bins + bin, count); }
    }
  } else if (packed.count != 0) {
    let_next_kernel_start();
    packed.flush(counters, out);
  } else {
    for (u32 channel = 0; channel < in.active_channels; ++channel) {
      out.flush(channel * out.bins + first, width, [&](u32 i) { return count_at(channel, i); });
    }
  }
  in.count_loose_ends(rule, out);
}

}  // namespace tuned_histogram::detail
