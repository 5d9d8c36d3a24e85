// Takes the values of a sorted tile from memory to the output's totals. Within the block it needs no atomics, so
// skew costs nothing.
#pragma once

#include "../columns.cuh"
#include "../operators.cuh"
#include "tile_numbers.cuh"

namespace tuned_groupby::detail {

/// A pass takes several columns, and gives each a team of warps. This is one thread's part in all passes.
/// Its steps are called in order, with a barrier after each but `load`.
template <class Op>
class tile_folder {
  using total = typename Op::total;

 public:
  __device__ tile_folder(const tile& mine, u32 pass_columns)
      : mine_(mine),
        team_threads_(blockDim.x / pass_columns),
        team_(threadIdx.x / team_threads_),
        member_(threadIdx.x % team_threads_),
        first_row_(member_ / warp_size * warp_cells + lane()) {}

  /// Which of a pass's columns this thread takes.
  [[nodiscard]] __device__ u32 team() const { return team_; }

  /// Nothing here waits for the loads.
  __device__ void load(const value_column<Op>& column) {
    const auto* values = column.values + mine_.first_row + first_row_;
    // Hides the sum from the compiler, which would else keep an offset for each load in registers, and spill them.
    asm("" : "+l"(values));
#pragma unroll
    for (int i = 0; i < cells_per_thread; ++i) {
      if (first_row_ + i * warp_size < mine_.rows) { values_[i] = __ldcs(values + i * warp_size); }
    }
    const u32 bitmap_row = first_row_ - lane() + lane() % cells_per_thread * warp_size;
    if (column.valid != nullptr && bitmap_row < mine_.rows) {
      bitmap_ = column.valid[(mine_.first_row + bitmap_row) / 32];
    }
  }

  /// Once, before the memory of `places` is put to other uses.
  __device__ void read_places() {
#pragma unroll
    for (int i = 0; i < cells_per_thread; ++i) {
      const u32 row = first_row_ + i * warp_size;
      places_[i] = row < mine_.rows ? mine_.places()[row] : no_row;
    }
  }

  __device__ void scatter(const Op& op, const value_column<Op>& column) const {
    if (column.valid == nullptr) {
#pragma unroll
      for (int i = 0; i < cells_per_thread; ++i) {
        if (places_[i] != no_row) { totals()[places_[i]] = op.lift(values_[i]); }
      }
      return;
    }
#pragma unroll
    for (int i = 0; i < cells_per_thread; ++i) {
      const bool valid = has_bit(__shfl_sync(all_lanes, bitmap_, i), lane());
      if (places_[i] == no_row) { continue; }
      totals()[places_[i]] = valid ? op.lift(values_[i]) : Op::identity();
      has_value()[places_[i]] = valid ? 1 : 0;
    }
  }

  /// Leaves the total of each piece of a large group in its first cell.
  __device__ void fold_pieces(const value_column<Op>& column) const {
    const tile_counts& counts = tile::counts();
    for (u32 i = member_ / warp_size; i < counts.piece_count; i += team_threads_ / warp_size) {
      const extent piece = counts.pieces[i];
      total folded = fold<cells_per_thread>(totals() + piece.start, lane(), piece.size, warp_size);
#pragma unroll
      for (u32 distance = warp_size / 2; distance > 0; distance /= 2) {
        folded = Op::combine(folded, __shfl_down_sync(all_lanes, folded, distance));
      }
      const bool any = column.valid != nullptr && __any_sync(all_lanes, any_value(piece, lane(), warp_size)) != 0;
      __syncwarp();
      if (lane() == 0) {
        totals()[piece.start] = folded;
        has_value()[piece.start] = any ? 1 : 0;
      }
    }
  }

  /// The output's totals must have been cleared.
  __device__ void flush(const value_column<Op>& column, const group_order& groups) const {
    auto* const results = reinterpret_cast<total*>(column.results);
    groups.for_each(mine_, member_, team_threads_, [&](u32 number, extent cells) {
      const u32 step = cells.size > large_group_rows ? warp_cells : 1;
      const total* const first = totals() + cells.start;
      total folded = *first;
#pragma unroll 1
      for (u32 i = step; i < cells.size; i += 8 * step) {
        folded = Op::combine(folded, fold<8>(first, i, cells.size, step));
      }
      Op::combine_atomically(results + number, folded);
      if (column.valid != nullptr && any_value(cells, 0, step)) { column.result_valid[number] = 1; }
    });
  }

 private:
  [[nodiscard]] __device__ total* totals() const { return mine_.cell_array<total>() + team_ * mine_.rows; }
  [[nodiscard]] __device__ u8* has_value() const { return mine_.has_value() + team_ * mine_.rows; }

  /// Folds up to `Count` cells. Their loads overlap, which the compiler does not arrange for a loop with an exit.
  template <int Count>
  __device__ static total fold(const total* cells, u32 first, u32 end, u32 step) {
    if constexpr (Count == 1) {
      return first < end ? cells[first] : Op::identity();
    } else {
      return Op::combine(fold<Count / 2>(cells, first, end, step),
                         fold<Count / 2>(cells, first + Count / 2 * step, end, step));
    }
  }

  [[nodiscard]] __device__ bool any_value(extent cells, u32 first, u32 step) const {
#pragma unroll 1
    for (u32 i = first; i < cells.size; i += step) {
      if (has_value()[cells.start + i] != 0) { return true; }
    }
    return false;
  }

  tile mine_;
  u32 team_threads_;
  u32 team_;
  u32 member_;
  u32 first_row_;
  u32 places_[cells_per_thread] = {};
  typename Op::value values_[cells_per_thread] = {};
  u32 bitmap_ = 0;  // each of a warp's first lanes holds the word for one load
};

}  // namespace tuned_groupby::detail
