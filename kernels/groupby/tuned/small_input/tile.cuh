// One block's rows of a small input, and how it lays out its shared memory.
#pragma once

#include "../primitives.cuh"
#include "tiling.hpp"

namespace tuned_groupby::detail {

/// Adjacent cells.
struct alignas(4) extent {
  std::uint16_t start;
  std::uint16_t size;

  __device__ static extent of(u32 start, u32 size) {
    return {static_cast<std::uint16_t>(start), static_cast<std::uint16_t>(size)};
  }
};

/// A group with more rows than this is cut into pieces, each of which a warp folds. Any other is folded by a thread.
/// From two rows a lane on, the warp's five shuffles cost less than one thread's walk.
constexpr u32 large_group_rows = 64;

struct tile_counts {
  u32 groups_and_rows;  // 16 bits each, so that one atomic allots both
  u32 piece_count;
  u32 new_groups;  // those that this block was the first to enter in the grid's table
  u32 first_new;
  u32 next_new;
  extent pieces[most_tile_cells / large_group_rows];
};

/// Arrays that overlap are in use at different times.
struct tile {
  u32 first_row;
  u32 rows;
  u32 cells;

  [[nodiscard]] __device__ static tile_counts& counts() { return *dynamic_shared<tile_counts>(); }
  [[nodiscard]] __device__ static u32 group_count() { return counts().groups_and_rows >> 16U; }

  [[nodiscard]] __device__ static range new_numbers() {
    return {counts().first_new, counts().first_new + counts().new_groups};
  }

  /// First the keys, then the values of each pass.
  template <class T>
  [[nodiscard]] __device__ T* cell_array() const {
    return array<T>(0);
  }

  // While the rows are sorted.
  [[nodiscard]] __device__ u32* table() const { return array<u32>(8); }
  [[nodiscard]] __device__ u32* tallies() const { return array<u32>(16); }
  /// `no_row` for a row with a null key.
  [[nodiscard]] __device__ u32* places() const { return array<u32>(20); }

  // For each group: its cells; and first a row that has its key, but in the end its number in the output.
  [[nodiscard]] __device__ extent* extents() const { return array<extent>(8); }
  [[nodiscard]] __device__ u32* links() const { return array<u32>(12); }

  // While the values are folded.
  [[nodiscard]] __device__ u8* has_value() const { return array<u8>(16); }
  /// One more than the index of the tile's group with each number, or 0.
  [[nodiscard]] __device__ std::uint16_t* groups_by_number() const { return array<std::uint16_t>(17); }
  [[nodiscard]] __device__ u32 most_numbers() const { return cells / 2 * 7; }  // in a cell's last 7 bytes

 private:
  static_assert(sizeof(tile_counts) <= tile_count_bytes && tile_cell_bytes == 24);

  template <class T>
  [[nodiscard]] __device__ T* array(u32 bytes_per_cell_before) const {
    return reinterpret_cast<T*>(dynamic_shared<u8>() + tile_count_bytes + bytes_per_cell_before * cells);
  }
};

}  // namespace tuned_groupby::detail
