// The second pass of the partitioned path: a block gathers one part's segments from the sorted tiles, and counts them
// in shared memory.
#pragma once

#include "split.cuh"

namespace tuned_histogram::detail {

/// Stands in for every even rule, whose entries are bins already: all sample types share one tally kernel.
struct binned {
  static constexpr bool searches = false;
};

/// A block takes the tiles peer, peer + peers, ... of its part, so that sorted input is spread as evenly as any.
struct assignment {
  u32 part;
  u32 peer;
  u32 peers;  // 0 for a block that is not needed
};

/// Gives each part that has entries a block for every `share` of them, and at least one.
__device__ inline assignment assign_block(const u32* totals, u32 parts, u32 share) {
  __shared__ assignment mine;
  if (threadIdx.x == 0) { mine = {}; }
  block_scan(
      parts, [=](u32 part) { return totals[part] == 0 ? 0 : max((totals[part] + share / 2) / share, 1U); },
      [&](u32 part, u32 before, u32 peers) {
        if (blockIdx.x - before < peers) { mine = {part, blockIdx.x - before, peers}; }
      });
  return mine;
}

template <class Rule>
__device__ auto part_rule(const Rule& rule, u32 first, u32 width, const partition_plan& layout, u32* entries) {
  if constexpr (Rule::searches) {
    return table_of_slice(rule, first, width, entries, layout.tally_cells);
  } else {
    return [mask = (1U << layout.width_bits) - 1](u32 entry) { return entry & mask; };
  }
}

/// Segments laid end to end as one run of vectors, so that threads share the work equally whatever their lengths.
template <class Entry>
struct segment_run {
  static constexpr u32 size = vector_of<Entry>::size;

  u32* bounds;         // a segment's first entry in its tile, and above that its length
  u32* first_vectors;  // in the run; one more gives the run's length
  u32 count;
  const uint4* first_tile;
  std::size_t tile_stride;

  __device__ void gather(const u16* starts, std::size_t starts_stride) const {
    for (u32 k = threadIdx.x; k < count; k += blockDim.x) {
      const u32 begin = starts[k * starts_stride];
      bounds[k] = begin | (starts[k * starts_stride + 1] - begin) << 16U;
    }
    __syncthreads();
    block_scan(
        count + 1,
        [this](u32 k) {
          const u32 length = k < count ? bounds[k] >> 16U : 0;
          return length == 0 ? 0 : (bounds[k] % size + length + size - 1) / size;
        },
        [this](u32 k, u32 before, u32 /*own*/) { first_vectors[k] = before; });
  }

  /// Calls action(entry, belongs) on whole vectors. Those at a segment's ends also hold other parts' entries.
  template <class Action>
  __device__ void for_each(Action action) const {
    const u32 per_warp = (first_vectors[count] + blockDim.x - 1) / blockDim.x * warp_threads;
    const u32 warp_begin = threadIdx.x / warp_threads * per_warp;
    const u32 end = min(warp_begin + per_warp, first_vectors[count]);
    u32 index = warp_begin + threadIdx.x % warp_threads;
    u32 segment = last_where(0, count - 1, [&](u32 k) { return first_vectors[k] <= index; });
    while (index < end) {
      uint4 loaded[vectors_in_flight] = {};
      u32 ranks[vectors_in_flight] = {};  // of a vector's first entry in its segment; wraps if it lies before it
      u32 lengths[vectors_in_flight] = {};
#pragma unroll
      for (u32 k = 0; k < vectors_in_flight; ++k, index += warp_threads) {
        if (index >= end) { continue; }
        while (first_vectors[segment + 1] <= index) { ++segment; }
        const u32 begin = bounds[segment] & 0xffffU;
        const u32 in_tile = begin / size + index - first_vectors[segment];
        loaded[k] = load_once(first_tile + segment * tile_stride + in_tile);
        ranks[k] = in_tile * size - begin;
        lengths[k] = bounds[segment] >> 16U;
      }
#pragma unroll
      for (u32 k = 0; k < vectors_in_flight; ++k) {
        const auto entries = unpack<Entry>(loaded[k]);
#pragma unroll
        for (u32 j = 0; j < size; ++j) { action(entries.items[j], ranks[k] + j < lengths[k]); }
      }
    }
  }
};

template <class Entry, class Rule>
__global__ __launch_bounds__(block_threads, 1) void tally_parts(Rule rule, output out, partition_plan layout,
                                                                sorted_tiles tiles, u32 share) {
  const assignment mine = assign_block(tiles.totals, layout.parts, share);
  if (mine.peer >= min(mine.peers, tiles.count)) { return; }
  const u32 first = mine.part % layout.channel_parts << layout.width_bits;
  const u32 width = min(1U << layout.width_bits, out.bins - first);
  u32* counters = shared_words();
  u32* bounds = counters + width + 1;
  u32* first_vectors = bounds + layout.tally_segments;
  block_fill(counters, width + 1, 0);
  const auto place = part_rule(rule, first, width, layout, first_vectors + layout.tally_segments + 1);

  for (u32 tile = mine.peer; tile < tiles.count; tile += layout.tally_segments * mine.peers) {
    const segment_run<Entry> run{
        bounds, first_vectors, min((tiles.count - tile + mine.peers - 1) / mine.peers, layout.tally_segments),
        tiles.entries + std::size_t{tile} * layout.tile_vectors, std::size_t{mine.peers} * layout.tile_vectors};
    run.gather(tiles.starts + std::size_t{tile} * (layout.parts + 1) + mine.part,
               std::size_t{mine.peers} * (layout.parts + 1));
    run.for_each([&](Entry entry, bool belongs) {
      const u32 bin = place(entry);
      atomicAdd(counters + (belongs ? bin : width), 1U);
    });
    __syncthreads();
  }
  out.flush(mine.part / layout.channel_parts * out.bins + first, width, [=](u32 i) { return counters[i]; });
}

}  // namespace tuned_histogram::detail
