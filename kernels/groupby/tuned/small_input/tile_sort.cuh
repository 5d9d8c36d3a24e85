// Finds the groups among one block's rows, and gives each row a place so that those of a group are adjacent.
#pragma once

#include "row_table.cuh"
#include "tile.cuh"

namespace tuned_groupby::detail {

/// Tallies the rows under the row that `places` names for their key, and puts their rank there in its upper half.
__device__ inline void rank_rows(const tile& mine) {
  for (u32 row = threadIdx.x; row - lane() < mine.rows; row += blockDim.x) {
    const u32 leader = row < mine.rows ? mine.places()[row] : no_row;
    const u32 peers = peers_in(leader, leader != no_row);
    const u32 earlier = __popc(peers & lanes_below());
    u32 rank = leader != no_row && earlier == 0 ? atomicAdd(mine.tallies() + leader, __popc(peers)) : 0;
    rank = __shfl_sync(all_lanes, rank, __ffs(static_cast<int>(peers)) - 1) + earlier;
    if (leader != no_row) { mine.places()[row] = rank << 16U | leader; }
  }
}

/// Makes a group of each row that has a tally, and replaces the tally with the group's start.
__device__ inline void allot_places(const tile& mine) {
  tile_counts& counts = tile::counts();
  for (u32 row = threadIdx.x; row - lane() < mine.rows; row += blockDim.x) {
    const u32 size = row < mine.rows ? mine.tallies()[row] : 0;
    if (__all_sync(all_lanes, size == 0) != 0) { continue; }
    const u32 before = take_together(&counts.groups_and_rows, size == 0 ? 0 : 1U << 16U | size);
    if (size == 0) { continue; }
    const u32 start = before & 0xffffU;
    mine.extents()[before >> 16U] = extent::of(start, size);
    mine.links()[before >> 16U] = row;
    mine.tallies()[row] = start;
    if (size <= large_group_rows) { continue; }
    extent* piece = counts.pieces + atomicAdd(&counts.piece_count, divide_up(size, warp_cells));
#pragma unroll 1
    for (u32 done = 0; done < size; done += warp_cells) {
      *piece++ = extent::of(start + done, min(size - done, warp_cells));
    }
  }
}

/// A counting sort. A whole block calls it, and may read `places` after its next barrier.
/// `meanwhile` is called once the keys have been read.
template <class Keys, class Meanwhile>
__device__ void sort_tile(const Keys& keys, const tile& mine, Meanwhile meanwhile) {
  using word = typename Keys::word;
  auto* const tile_keys = mine.cell_array<word>();
  u32* const places = mine.places();
  const row_table table{mine.table(), min(2 * mine.cells, 8U << (31 - __clz(static_cast<int>(mine.rows | 1U)))),
                        mine.rows};
  table.clear(threadIdx.x, blockDim.x);
  fill(dynamic_shared<u32>(), offsetof(tile_counts, pieces) / 4, 0U, threadIdx.x, blockDim.x);
#pragma unroll 4
  for (u32 row = threadIdx.x; row < mine.rows; row += blockDim.x) {
    tile_keys[row] = keys.of_row(mine.first_row + row);
    places[row] = is_valid(keys.valid, mine.first_row + row) ? row : no_row;
    mine.tallies()[row] = 0;
  }
  meanwhile();
  __syncthreads();
  table.elect(
      mine.rows, 0, [&](u32 row) { return candidate<word>{places[row], tile_keys[row]}; },
      [&](u32 row) { return tile_keys[row]; }, [&](u32 row, u32 leader, bool /*entered*/) { places[row] = leader; });
  rank_rows(mine);
  __syncthreads();
  allot_places(mine);
  __syncthreads();
  for (u32 row = threadIdx.x; row < mine.rows; row += blockDim.x) {
    const u32 ranked = places[row];
    if (ranked != no_row) { places[row] = mine.tallies()[ranked & 0xffffU] + (ranked >> 16U); }
  }
}

}  // namespace tuned_groupby::detail
