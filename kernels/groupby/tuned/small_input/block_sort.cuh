// A whole groupby in one launch, for inputs whose keys fit in the device's shared memory in one or two rounds. Such an
// input is mostly latency, so each block works on its own rows while the grid's two barriers are in flight.
#pragma once

#include "../numbering/key_sample.cuh"
#include "../workspace.cuh"
#include "tile_fold.cuh"
#include "tile_sort.cuh"

#include <cooperative_groups.h>

namespace tuned_groupby::detail {

template <class Keys, class Op, u32 Columns>
struct small_arguments {
  Keys keys;
  Op op;
  tiling cut;
  row_table table;
  workspace work;
  column_list<Op, Columns> columns;
  tuning tuned;
};

/// Calls `visit(column, total, number)` for every column of some groups. A whole block calls it.
template <class Op, u32 Columns, class Visit>
__device__ void for_each_total(const column_list<Op, Columns>& columns, range numbers, Visit visit) {
  const u32 groups = numbers.end - numbers.begin;
#pragma unroll 2
  for (u32 i = threadIdx.x; i < groups * columns.count; i += blockDim.x) {
    const value_column<Op>& column = columns.each[i / groups];
    const u32 number = numbers.begin + i % groups;
    visit(column, reinterpret_cast<typename Op::total*>(column.results)[number], number);
  }
}

/// Adds a block's tile to the output. The whole grid calls it. `go_on` is asked once every block has begun, and if it
/// says no, the output is left as it is and the answer is false.
template <class Keys, class Op, u32 Columns, class GoOn>
__device__ bool group_tile(const small_arguments<Keys, Op, Columns>& given, const tile& mine, const round_shape& shape,
                           GoOn go_on) {
  using arrival = cooperative_groups::grid_group::arrival_token;
  const auto grid = cooperative_groups::this_grid();
  const Keys& keys = given.keys;
  auto* const elected_numbers = static_cast<u32*>(given.work.numbers);
  tile_folder<Op> folder(mine, shape.pass_columns);
  const auto in_pass = [&](u32 pass, auto step) {
    const u32 column = pass * shape.pass_columns + folder.team();
    if (column < given.columns.count) { step(given.columns.each[column]); }
  };
  const auto load = [&](u32 pass) { in_pass(pass, [&](const auto& column) { folder.load(column); }); };

  const arrival begun = grid.barrier_arrive();
  sort_tile(keys, mine, [&] { load(0); });
  grid.barrier_wait(arrival{begun});
  if (!go_on()) { return false; }

  folder.read_places();
  enter_groups(keys, given.table, mine, elected_numbers);
  for_each_total(given.columns, tile::new_numbers(), [](const value_column<Op>& column, auto& total, u32 number) {
    total = Op::identity();
    if (column.valid != nullptr) { column.result_valid[number] = 0; }
  });
  const arrival groups_numbered = grid.barrier_arrive();
  prepare_order(mine);

  group_order groups{};
  for (u32 pass = 0; pass < shape.passes; ++pass) {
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
      groups.for_each(mine, threadIdx.x, blockDim.x,
                      [&](u32 number, extent cells) { atomicAdd(keys.group_sizes + number, cells.size); });
    }
    in_pass(pass, [&](const auto& column) { folder.flush(column, groups); });
    __syncthreads();
  }
  return true;
}

/// Returns false if the keys turn out to be better left to the general path.
template <class Keys, class Op, u32 Columns>
__device__ bool group_in_rounds(const small_arguments<Keys, Op, Columns>& given) {
  const tiling& cut = given.cut;
  const u32 rows = given.keys.rows;
  u32& finished = given.work.state->finished_in_tiles;
  const bool judges = cut.may_give_up && blockIdx.x == gridDim.x - 1;
  if (judges) {
    const sightings seen = dynamic_shared<key_sample>()->draw<false>(given.keys, given.tuned.sampled_places);
    if (threadIdx.x == 0) { finished = suits_tiles(given.tuned, seen, rows) ? 1 : 0; }
    __syncthreads();
  }
  const auto in_round = [&](u32 begin, const round_shape& shape, auto go_on) {
    const u32 first_row = judges ? rows : min(begin + blockIdx.x * shape.tile_rows, rows);
    return group_tile(given, {first_row, min(shape.tile_rows, rows - first_row), cut.cells}, shape, go_on);
  };
  // Not a loop, which would spill registers and cost a third.
  if (!in_round(0, cut.first, [&] { return !cut.may_give_up || __all_sync(all_lanes, finished != 0) != 0; })) {
    return false;
  }
  if constexpr (Columns <= launch_columns) {
    if (rows > cut.second_row) {
      in_round(cut.second_row, cut.second, [] { return true; });
    }
  }
  return true;
}

/// A cooperative launch. The plain form, for one round of few columns, is a kernel of its own since its time is mostly
/// latency.
template <class Keys, class Op, u32 Columns, bool Plain>
__global__ void __launch_bounds__(most_tile_cells / cells_per_thread, 1)
    group_small_input(const __grid_constant__ small_arguments<Keys, Op, Columns> given) {
  const Keys& keys = given.keys;
  const tiling& cut = given.cut;
  const round_shape& first = cut.first;
  const u32 first_row = blockIdx.x * first.tile_rows;
  keys.prefetch(first_row, first.tile_rows, threadIdx.x, blockDim.x);
  if constexpr (!Plain) {
    const u32 later_rows = cut.second.tile_rows;
    keys.prefetch(cut.second_row + blockIdx.x * later_rows, later_rows, threadIdx.x, blockDim.x);
  }
  given.table.clear(grid_thread(), grid_threads());
  if (grid_thread() == 0) {
    *keys.group_count = 0;
    given.work.state->chosen = {
        .route = path::block_sort, .pass_columns = first.pass_columns, .passes = first.passes, .stages = 1};
  }
  if constexpr (Plain) {
    group_tile(given, {first_row, min(first.tile_rows, keys.rows - first_row), cut.cells}, first, [] { return true; });
  } else if (!group_in_rounds(given)) {
    return;
  }

  if (Op::total_is_result && !given.columns.nullable) { return; }
  cooperative_groups::this_grid().sync();
  const range mine = Plain ? tile::new_numbers() : range{0, *keys.group_count}.part(blockIdx.x, gridDim.x);
  for_each_total(given.columns, mine, [&](const value_column<Op>& column, const auto& total, u32 number) {
    const bool null = column.valid != nullptr && column.result_valid[number] == 0;
    column.results[number] = null ? 0 : given.op.lower(total);
  });
}

}  // namespace tuned_groupby::detail
