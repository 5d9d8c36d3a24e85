// Gives the groups of a sorted tile their numbers in the output, through a table that all blocks share.
#pragma once

#include "row_table.cuh"
#include "tile.cuh"

namespace tuned_groupby::detail {

/// A tile's groups, in the order in which they go to the output.
struct group_order {
  u32 count;
  bool by_number;  // else as they lie in the tile

  /// Calls `visit(number, extent)`.
  template <class Visit>
  __device__ void for_each(const tile& mine, u32 thread, u32 threads, Visit visit) const {
#pragma unroll 1
    for (u32 i = thread; i < count; i += threads) {
      const u32 place = by_number ? mine.groups_by_number()[i] : i + 1;
      if (place != 0) { visit(by_number ? i : mine.links()[i], mine.extents()[place - 1]); }
    }
  }
};

/// Marks the link of a group that another block entered first. The rest of it is the elected row.
constexpr u32 entered_elsewhere = 1U << 31U;

/// Enters the tile's groups in the grid's table, and names and numbers the new ones. One atomic numbers all of a
/// block's, since a queue at the counter would take longer than everything else.
template <class Keys>
__device__ void enter_groups(const Keys& keys, const row_table& table, const tile& mine, u32* elected_numbers) {
  using word = typename Keys::word;
  tile_counts& counts = tile::counts();
  u32* const links = mine.links();
  const auto offer = [&](u32 i) {
    return candidate<word>{mine.first_row + links[i], mine.cell_array<word>()[links[i]]};
  };
  table.elect(
      tile::group_count(), blockDim.x, offer, [&](u32 row) { return keys.of_row(row); },
      [&](u32 i, u32 row, bool entered) {
        if (entered) {
          atomicAdd(&counts.new_groups, 1);
        } else {
          links[i] = entered_elsewhere | row;
        }
      });
  __syncthreads();
  if (counts.new_groups == 0) { return; }
  if (threadIdx.x == 0) { counts.first_new = atomicAdd(keys.group_count, counts.new_groups); }
  __syncthreads();
  for (u32 i = threadIdx.x; i < tile::group_count(); i += blockDim.x) {
    if (links[i] >= entered_elsewhere) { continue; }
    const auto [row, key] = offer(i);
    const u32 number = counts.first_new + atomicAdd(&counts.next_new, 1);
    keys.name_group(number, key);
    keys.group_sizes[number] = 0;
    links[i] = elected_numbers[row] = number;
  }
}

/// L2 does the atomics of a sector in one operation, so a tile with a fair share of all groups takes them by number.
/// A sector has up to eight totals, so with less than a sixth of the groups too few share one to pay for the walk.
__device__ inline u32 most_groups_by_number(const tile& mine) {
  return min(mine.most_numbers(), 6 * tile::group_count());
}

__device__ inline void prepare_order(const tile& mine) {
  fill(reinterpret_cast<u32*>(mine.groups_by_number()), most_groups_by_number(mine) / 2, 0U, threadIdx.x, blockDim.x);
}

/// Once every block has entered its groups, looks up the numbers that the others gave. A barrier comes between
/// `prepare_order` and this, and another before the order is used.
__device__ inline group_order order_groups(const tile& mine, const u32* elected_numbers, u32 all_groups) {
  const u32 groups = tile::group_count();
  const bool by_number = all_groups <= most_groups_by_number(mine);
  for (u32 i = threadIdx.x; i < groups; i += blockDim.x) {
    u32& link = mine.links()[i];
    if (link >= entered_elsewhere) { link = elected_numbers[link - entered_elsewhere]; }
    if (by_number) { mine.groups_by_number()[link] = i + 1; }
  }
  return {by_number ? all_groups : groups, by_number};
}

}  // namespace tuned_groupby::detail
