// Decides whether an input is small enough for one launch, and cuts it into a tile of rows for each block.
#pragma once

#include "../plan.hpp"

#include <bit>

namespace tuned_groupby::detail {

// A cell of shared memory serves first a row's key, and later one of its values.
// A thread keeps the values and places of its cells in registers, and this many leave room for the rest of its 64.
constexpr int cells_per_thread = 8;
constexpr u32 warp_cells = warp_size * cells_per_thread;
constexpr u32 most_tile_cells = 1024 * cells_per_thread;  // for the largest block
constexpr u32 tile_cell_bytes = 24;                       // a key, two entries of the table, a tally and a place
constexpr u32 tile_count_bytes = 640;  // `tile_counts`, rounded up so that the cells start in the first bank

struct tiling {
  u32 tiles = 0;  // none if the input is not small
  u32 tile_rows = 0;
  u32 pass_columns = 0;  // a power of two, like the next two
  u32 cells = 0;
  u32 threads = 0;
  u32 passes = 0;

  [[nodiscard]] constexpr u32 shared_bytes() const { return tile_count_bytes + cells * tile_cell_bytes; }
};

constexpr u32 most_cells(const tuning& tuned) {
  return least(std::bit_floor((tuned.shared_bytes - tile_count_bytes) / tile_cell_bytes), most_tile_cells);
}

constexpr tiling make_tiling(const tuning& tuned, u32 rows, std::size_t all_columns) {
  // Each tile adds each of its groups to each column with an atomic. So tiles are not made shorter than this, and
  // many columns soon cost more than the launches that are saved.
  constexpr u32 least_tile_rows = 128;
  constexpr u32 narrow_columns = 16;
  constexpr u32 most_wide_values = 1U << 21U;
  const bool too_wide =
      all_columns > launch_columns || (all_columns > narrow_columns && rows * all_columns > most_wide_values);
  // Whole words of a validity bitmap.
  const u32 tile_rows = most(divide_up(divide_up(rows, tuned.multiprocessors), 32) * 32, least_tile_rows);
  const u32 column_cells = std::bit_ceil(most(tile_rows, warp_cells));
  const u32 cells = most_cells(tuned);
  if (too_wide || rows > tuned.small_input_rows || column_cells > cells) { return {}; }

  // With no columns at all, one pass still counts the rows.
  const u32 columns = most(static_cast<u32>(all_columns), 1U);
  const u32 pass_columns = least(cells / column_cells, std::bit_ceil(columns));
  return {.tiles = divide_up(rows, tile_rows),
          .tile_rows = tile_rows,
          .pass_columns = pass_columns,
          // Spare cells make the tile's hash table emptier, and spare threads give each row its own.
          .cells = least(column_cells * most(pass_columns, 4U), cells),
          .threads = least(column_cells * divide_up(pass_columns, cells_per_thread), cells / cells_per_thread),
          .passes = divide_up(columns, pass_columns)};
}

}  // namespace tuned_groupby::detail
