// A whole groupby in one launch, for inputs whose keys fit in the device's shared memory. Such an input is mostly
// latency, so each block works on its own rows while the grid's two barriers are in flight.
#pragma once

#include "../workspace.cuh"
#include "tile_fold.cuh"
#include "tile_sort.cuh"

#include <cooperative_groups.h>

namespace tuned_groupby::detail {

template <class Keys, class Op>
struct small_arguments {
  Keys keys;
  Op op;
  tiling cut;
  row_table table;
  workspace work;
  column_list<Op> columns;
};

/// Calls `visit(column, total, number)` for every column of the groups that this block entered.
template <class Op, class Visit>
__device__ void for_each_new_total(const column_list<Op>& columns, Visit visit) {
  const u32 groups = tile::counts().new_groups;
  const u32 first = tile::counts().first_new;
#pragma unroll 2
  for (u32 i = threadIdx.x; i < groups * columns.count; i += blockDim.x) {
    const value_column<Op>& column = columns.each[i / groups];
    const u32 number = first + i % groups;
    visit(column, reinterpret_cast<typename Op::total*>(column.results)[number], number);
  }
}

/// A cooperative launch, with a block for each tile.
template <class Keys, class Op>
__global__ void __launch_bounds__(most_tile_cells / cells_per_thread, 1)
    group_small_input(const __grid_constant__ small_arguments<Keys, Op> given) {
  using total = typename Op::total;
  using arrival = cooperative_groups::grid_group::arrival_token;
  const auto grid = cooperative_groups::this_grid();
  const Keys& keys = given.keys;
  const tiling& cut = given.cut;
  const u32 first_row = blockIdx.x * cut.tile_rows;
  const tile mine{first_row, min(cut.tile_rows, keys.rows - first_row), cut.cells};
  auto* const elected_numbers = static_cast<u32*>(given.work.numbers);
  tile_folder<Op> folder(mine, cut.pass_columns);
  const auto in_pass = [&](u32 pass, auto step) {
    const u32 column = pass * cut.pass_columns + folder.team();
    if (column < given.columns.count) { step(given.columns.each[column]); }
  };
  const auto load = [&](u32 pass) { in_pass(pass, [&](const auto& column) { folder.load(column); }); };

  keys.prefetch(first_row, mine.rows, threadIdx.x, blockDim.x);
  given.table.clear(grid_thread(), grid_threads());
  if (grid_thread() == 0) {
    *keys.group_count = 0;
    given.work.state->chosen = {.route = path::block_sort, .pass_columns = cut.pass_columns, .passes = cut.passes};
  }
  const arrival table_cleared = grid.barrier_arrive();
  sort_tile(keys, mine, [&] { load(0); });
  grid.barrier_wait(arrival{table_cleared});

  folder.read_places();
  enter_groups(keys, given.table, mine, elected_numbers);
  for_each_new_total(given.columns, [](const value_column<Op>& column, total& value, u32 number) {
    value = Op::identity();
    if (column.valid != nullptr) { column.result_valid[number] = 0; }
  });
  const arrival groups_numbered = grid.barrier_arrive();
  prepare_order(mine);

  group_order groups{};
  for (u32 pass = 0; pass < cut.passes; ++pass) {
    in_pass(pass, [&](const auto& column) { folder.scatter(given.op, column); });
    load(pass + 1);
    __syncthreads();
    in_pass(pass, [&](const auto& column) { folder.fold_pieces(column); });
    if (pass == 0) {
      grid.barrier_wait(arrival{groups_numbered});
      groups = order_groups(mine, elected_numbers, *keys.group_count);
    }
    __syncthreads();
    if (pass == 0) {
      groups.for_each(threadIdx.x, blockDim.x,
                      [&](u32 number, extent cells) { atomicAdd(keys.group_sizes + number, cells.size); });
    }
    in_pass(pass, [&](const auto& column) { folder.flush(column, groups); });
    __syncthreads();
  }

  if (Op::total_is_result && !given.columns.nullable) { return; }
  grid.sync();
  for_each_new_total(given.columns, [&](const value_column<Op>& column, const total& value, u32 number) {
    const bool null = column.valid != nullptr && column.result_valid[number] == 0;
    column.results[number] = null ? 0 : given.op.lower(value);
  });
}

}  // namespace tuned_groupby::detail
