// The first pass of the partitioned path: a counting sort of each tile by part.
#pragma once

#include "level_table.cuh"

namespace tuned_histogram::detail {

/// What the two passes share, in scratch.
struct sorted_tiles {
  uint4* entries;
  u16* starts;  // for each tile, where each part begins and the last one ends
  u32* totals;  // entries of each part, over all tiles
  u32 count;
};

/// With even bins an entry is the bin within its part. With levels it is the sample, so that the second pass can finish
/// the search with only that part's levels at hand.
template <class Sample, class Rule>
using entry_t = std::conditional_t<Rule::searches, Sample, u16>;

/// When a tile falls in one part, the lanes' cursors are a multiple of 64 bytes apart. This spreads them over the banks
/// and keeps vectors whole.
__device__ inline u32 swizzle(u32 byte_offset) { return byte_offset ^ ((byte_offset >> 6U) & 0x70U); }

template <class Rule>
__device__ auto coarse_rule(const Rule& rule, const partition_plan& layout, u32* entries) {
  if constexpr (Rule::searches) {
    return level_table(rule, layout.channel_parts, layout.width_bits, entries, layout.split_cells);
  } else {
    return rule;
  }
}

template <class Sample, class Rule>
__global__ __launch_bounds__(block_threads, 1) void split_tiles(input<Sample> in, Rule rule, output out,
                                                                partition_plan layout, sorted_tiles tiles) {
  using entry = entry_t<Sample, Rule>;
  constexpr u32 vectors = split_vectors(sizeof(Sample));
  constexpr u32 size = input<Sample>::vector_size;
  const u32 tile_stride = vectors * blockDim.x;
  uint4 next[vectors] = {};
  in.load(next, blockIdx.x * tile_stride + threadIdx.x, blockDim.x);

  // Each lane has a cursor of its own in each part, so a skewed input costs no more than an even one.
  // Cursors count bytes. One more part takes the samples that do not count.
  const u32 cursor_count = (layout.parts + 1) * layout.replicas;
  auto* stage = reinterpret_cast<char*>(shared_words());
  u32* counts = shared_words() + layout.tile_vectors * (vector_bytes / sizeof(u32));
  u32* cursors = counts + cursor_count;
  block_fill(counts, cursor_count, 0);
  const auto coarse = coarse_rule(rule, layout, cursors + cursor_count);

  // A key has the part above `key_bits`, and below them what is known of the bin.
  const u32 key_bits = Rule::searches ? 0 : layout.width_bits;
  const u32 outside = Rule::searches ? layout.channel_parts : out.bins;
  const u32 spare = layout.parts << key_bits;
  const u32 replica = threadIdx.x & (layout.replicas - 1);
  const auto cursor_of = [&](u32 key) { return (key >> key_bits) * layout.replicas + replica; };
  u32 offsets[size];
  in.channel_offsets(offsets, layout.channel_parts << key_bits);
  __syncthreads();

  for (u32 tile = blockIdx.x; tile < tiles.count; tile += gridDim.x) {
    const u32 index = tile * tile_stride + threadIdx.x;
    vector_of<Sample> samples[vectors];
    u32 keys[vectors][size];
#pragma unroll
    for (u32 k = 0; k < vectors; ++k) {
      samples[k] = unpack<Sample>(next[k]);
      const u32 limit = index + k * blockDim.x < in.vectors ? outside : 0;
#pragma unroll
      for (u32 j = 0; j < size; ++j) {
        const u32 found = coarse(samples[k].items[j]);
        keys[k][j] = found < limit ? min(offsets[j] + found, spare) : spare;
        atomicAdd(counts + cursor_of(keys[k][j]), 1U);
      }
    }
    in.load(next, index + gridDim.x * tile_stride, blockDim.x);
    __syncthreads();

    block_scan(
        cursor_count, [=](u32 i) { return counts[i]; },
        [=](u32 i, u32 before, u32 /*own*/) {
          cursors[i] = before * sizeof(entry);
          counts[i] = 0;
        });
#pragma unroll
    for (u32 k = 0; k < vectors; ++k) {
      u32 places[size];
#pragma unroll
      for (u32 j = 0; j < size; ++j) { places[j] = atomicAdd(cursors + cursor_of(keys[k][j]), u32{sizeof(entry)}); }
#pragma unroll
      for (u32 j = 0; j < size; ++j) {
        *reinterpret_cast<entry*>(stage + swizzle(places[j])) =
            Rule::searches ? static_cast<entry>(samples[k].items[j]) : static_cast<entry>(keys[k][j]);
      }
    }
    __syncthreads();

    // Every cursor now stands where the next one began.
    const auto start_of = [&](u32 part) -> u32 {
      return part == 0 ? 0 : cursors[part * layout.replicas - 1] / sizeof(entry);
    };
    const u32 kept_bytes = start_of(layout.parts) * sizeof(entry);
    uint4* sorted = tiles.entries + std::size_t{tile} * layout.tile_vectors;
    for (u32 i = threadIdx.x; i * vector_bytes < kept_bytes; i += blockDim.x) {
      sorted[i] = *reinterpret_cast<const uint4*>(stage + swizzle(i * vector_bytes));
    }
    for (u32 part = threadIdx.x; part <= layout.parts; part += blockDim.x) {
      const u32 start = start_of(part);
      tiles.starts[std::size_t{tile} * (layout.parts + 1) + part] = start;
      const u32 length = part < layout.parts ? start_of(part + 1) - start : 0;
      if (length != 0) { atomicAdd(tiles.totals + part, length); }
    }
  }
  in.count_loose_ends(rule, out);
}

}  // namespace tuned_histogram::detail
