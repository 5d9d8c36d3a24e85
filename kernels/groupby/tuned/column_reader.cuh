// Streams the values of a column, with their rows' group numbers, through a warp.
#pragma once

#include "columns.cuh"

namespace tuned_groupby::detail {

/// Asks L2 for `bytes` from `first`. A whole warp calls it.
__device__ inline void prefetch(const void* first, u32 bytes, bool bulk) {
#if __CUDA_ARCH__ >= 900
  if (bulk) {
    if (lane() == 0) { asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(first), "r"(bytes)); }
    return;
  }
#endif
  for (u32 offset = lane() * 128; offset < bytes; offset += warp_size * 128) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(static_cast<const u8*>(first) + offset));
  }
}

/// A warp reads `width` columns at once, with 32 / `width` adjacent lanes on each. `Number` is a group number's type.
template <class Op, class Number>
class column_reader {
  using value = typename Op::value;
  // Private slots leave room for few warps, which keep memory busy only with larger tiles and by asking ahead.
  // A second set of registers would not do that: the compiler makes the two wait for each other's loads.
  static constexpr bool few_warps = sizeof(Number) == 1;
  static constexpr int loads = few_warps ? 8 : 4;
  static constexpr int per_load = 16 / sizeof(value);

 public:
  __device__ static u32 tile_rows(u32 width) { return warp_size / width * per_load * loads; }

  __device__ column_reader(const Op& op, const value_column<Op>& column, const void* numbers, u32 width)
      : op_(op),
        values_(reinterpret_cast<const uint4*>(column.values)),
        numbers_(static_cast<const packed<Number, per_load>*>(numbers)),
        valid_(column.valid),
        lanes_(warp_size / width),
        position_(lane() % lanes_) {}

  /// Calls `take(number, total)` for each of this lane's rows. A null value comes as the identity.
  template <class Take>
  __device__ void read(range tiles, u32 x, Take take) const {
    const bool nullable = __any_sync(all_lanes, valid_ != nullptr) != 0;
    for (u32 index = tiles.begin; index < tiles.end; ++index) {
      tile loaded = load(index);
      if (few_warps && (x & 3) != 0 && index + (x & 3) < tiles.end) { ask_for(index + (x & 3), (x & 4) == 0); }
      if (nullable) { replace_nulls(loaded); }
#pragma unroll
      for (int i = 0; i < loads * per_load; ++i) {
        take(loaded.numbers[i / per_load][i % per_load], op_.lift(loaded.values[i / per_load][i % per_load]));
      }
    }
  }

 private:
  struct tile {
    packed<value, per_load> values[loads];
    packed<Number, per_load> numbers[loads];
    u32 valid;  // each lane holds one word of the tile's bitmap
  };

  [[nodiscard]] __device__ u32 tile_words() const { return lanes_ * per_load * loads / 32; }

  [[nodiscard]] __device__ tile load(u32 index) const {
    const u32 first = index * loads * lanes_ + position_;
    const uint4* const values = values_ + first;
    const auto* const numbers = numbers_ + first;
    tile loaded;
    loaded.valid = valid_ != nullptr && position_ < tile_words() ? valid_[index * tile_words() + position_] : ~0U;
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      loaded.values[i] = same_bits<packed<value, per_load>>(__ldcs(values + i * lanes_));
      loaded.numbers[i] = numbers[i * lanes_];
    }
    return loaded;
  }

  __device__ void ask_for(u32 index, bool bulk) const {
    constexpr u32 packs = loads * warp_size;
    prefetch(values_ + index * packs, packs * sizeof(*values_), bulk);
    prefetch(numbers_ + index * packs, packs * sizeof(*numbers_), bulk);
    if (valid_ != nullptr) { prefetch(valid_ + index * tile_words(), 1, false); }
  }

  __device__ void replace_nulls(tile& loaded) const {
    const auto neutral = static_cast<value>(op_.lower(Op::identity()));
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      const u32 row = (i * lanes_ + position_) * per_load;
      const u32 valid = __shfl_sync(all_lanes, loaded.valid, lane() - position_ + row / 32) >> (row % 32);
#pragma unroll
      for (int j = 0; j < per_load; ++j) {
        if (!has_bit(valid, j)) { loaded.values[i].words[j] = neutral; }
      }
    }
  }

  Op op_;
  const uint4* values_;
  const packed<Number, per_load>* numbers_;
  const u32* valid_;
  u32 lanes_;
  u32 position_;
};

}  // namespace tuned_groupby::detail
