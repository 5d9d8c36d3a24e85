// Decides whether an input is small enough to be sorted in tiles, and cuts it into them.
#pragma once

#include "../numbering/forecast.hpp"

#include <bit>

namespace tuned_groupby::detail {

// A cell of shared memory serves first a row's key, and later one of its values.
// A thread keeps the values and places of its cells in registers, and this many leave room for the rest of its 64.
constexpr int cells_per_thread = 8;
constexpr u32 warp_cells = warp_size * cells_per_thread;
constexpr u32 most_tile_cells = 1024 * cells_per_thread;  // for the largest block
constexpr u32 tile_cell_bytes = 24;                       // a key, two entries of the table, a tally and a place
constexpr u32 tile_count_bytes = 640;  // `tile_counts`, rounded up so that the cells start in the first bank

/// Columns travel as kernel arguments, of which there may be 32 KB.
constexpr u32 most_tiled_columns = 1000;

/// In a round, each block takes one tile.
struct round_shape {
  u32 tile_rows = 0;
  u32 pass_columns = 0;  // a power of two
  u32 passes = 0;
};

struct tiling {
  u32 blocks = 0;  // none if the input is not small
  u32 cells = 0;   // a power of two, like the threads
  u32 threads = 0;
  round_shape first;
  round_shape second;  // if any rows are left
  u32 second_row = 0;
  bool may_give_up = false;  // the last block then has no tile, and judges a sample of the keys

  [[nodiscard]] constexpr u32 shared_bytes() const { return tile_count_bytes + cells * tile_cell_bytes; }
};

constexpr u32 most_cells(const tuning& tuned) {
  return least(std::bit_floor((tuned.shared_bytes - tile_count_bytes) / tile_cell_bytes), most_tile_cells);
}

constexpr u32 column_cells(u32 tile_rows) { return std::bit_ceil(most(tile_rows, warp_cells)); }

constexpr round_shape shape_round(u32 rows, u32 columns, u32 tiles, u32 cells) {
  // Each tile adds each of its groups to each column with an atomic, so tiles are not made shorter than this.
  constexpr u32 least_tile_rows = 128;
  // Whole words of a validity bitmap.
  const u32 tile_rows = most(divide_up(divide_up(rows, tiles), 32) * 32, least_tile_rows);
  const u32 pass_columns = least(cells / column_cells(tile_rows), std::bit_ceil(columns));
  return {tile_rows, pass_columns, divide_up(columns, pass_columns)};
}

/// Each tile adds each of its groups to the output, which is slow for thousands of keys that all tiles have. Keys that
/// few tiles share cost the general path as much.
TUNED_GROUPBY_ANYWHERE constexpr bool suits_tiles(const tuning& tuned, const sightings& seen, u32 rows) {
  const u32 groups = groups_by_repeats(seen, rows);
  return !seen.scattered || groups < tuned.most_tiled_groups || groups > rows / 4;
}

constexpr tiling make_tiling(const tuning& tuned, u32 rows, std::size_t all_columns) {
  if (all_columns > most_tiled_columns || rows > tuned.small_input_rows) { return {}; }
  // With no columns at all, one pass still counts the rows.
  const u32 columns = most(static_cast<u32>(all_columns), 1U);
  const u64 values = u64{rows} * columns;
  const u32 cells = most_cells(tuned);
  const u32 round_rows = tuned.multiprocessors * cells;
  // The general path has up to 50 µs of fixed costs, which count for less in a wide input.
  constexpr u32 most_values = 40'000'000;
  if (values > most_values) { return {}; }

  // Giving up needs the general path to be queued too, whose empty launches take 3 to 6 µs. So it is kept for inputs
  // that take 30 µs anyway, and that have enough columns to lose much in tiles.
  constexpr u32 least_blocks = 8;  // so that two rounds have room without the block that judges
  constexpr u32 least_columns = 6;
  constexpr u32 wide_columns = 16;
  constexpr u32 least_wide_values = 6'000'000;
  const bool may_give_up =
      tuned.multiprocessors >= least_blocks &&
      (rows > round_rows ? columns >= least_columns : columns > wide_columns && values >= least_wide_values);
  const u32 tiles = tuned.multiprocessors - (may_give_up ? 1 : 0);

  // The general path takes 1.7 times as long as one full round. After one and a half it is within 1.3 times for most
  // keys, and the second tile is still short enough to take two columns in a pass.
  if (rows > tiles * (cells + cells / 2)) { return {}; }
  const u32 second_row = least(rows, tiles * cells);
  if (rows > second_row && columns > launch_columns) { return {}; }
  const round_shape first = shape_round(second_row, columns, tiles, cells);
  const u32 each_column = column_cells(first.tile_rows);
  return {.blocks = divide_up(second_row, first.tile_rows) + (may_give_up ? 1 : 0),
          // Spare cells make the tile's hash table emptier, and spare threads give each row its own.
          .cells = least(each_column * most(first.pass_columns, 4U), cells),
          .threads = least(each_column * divide_up(first.pass_columns, cells_per_thread), cells / cells_per_thread),
          .first = first,
          .second = rows > second_row ? shape_round(rows - second_row, columns, tiles, cells) : round_shape{},
          .second_row = second_row,
          .may_give_up = may_give_up};
}

}  // namespace tuned_groupby::detail
