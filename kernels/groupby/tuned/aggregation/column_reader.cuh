// Streams the values of a column, with their rows' group numbers, through a warp.
#pragma once

#include "../columns.cuh"

namespace tuned_groupby::detail {

/// Asks L2 for up to 4 KiB. A whole warp calls it.
__device__ inline void prefetch(const void* first, u32 bytes) {
  if (lane() * line_bytes < bytes) { prefetch_line(static_cast<const u8*>(first) + lane() * line_bytes); }
}

template <class Total>
struct numbered {
  u32 number;
  Total value;
};

// The 16-byte loads that a lane has in flight. Private slots leave room for fewer warps, so each needs more.
constexpr int atomic_loads = 4;
constexpr int private_loads = 8;

/// A warp reads `width` columns at once, with 32 / `width` adjacent lanes on each. `Number` is a group number's type.
template <class Op, class Number, int Loads>
class column_reader {
  using value = typename Op::value;
  static constexpr int loads = Loads;
  static constexpr int per_load = 16 / sizeof(value);

 public:
  __device__ static u32 chunk_rows(u32 width) { return warp_size / width * per_load * loads; }

  /// `numbers` begin with that of `first_row`. If they are `streamed`, L2 does not keep them for other columns.
  __device__ column_reader(const Op& op, const value_column<Op>& column, const void* numbers, u32 first_row, u32 width,
                           bool streamed = false)
      : op_(op),
        values_(reinterpret_cast<const uint4*>(column.values)),
        numbers_(static_cast<const packed<Number, per_load>*>(numbers)),
        valid_(column.valid),
        first_pack_(first_row / per_load),
        lanes_(warp_size >> exponent_of(width)),
        position_(lane() & (lanes_ - 1)),
        streamed_(streamed) {}

  /// Calls `take` with this lane's rows, two at a time. A null value comes as the identity.
  /// `ask_ahead`, for a width of 1, prefetches the next chunk. A second set of registers would not do that: the
  /// compiler makes the two sets wait for each other's loads.
  template <class Take>
  __device__ void read(range chunks, bool ask_ahead, Take take) const {
    const bool nullable = __any_sync(all_lanes, valid_ != nullptr) != 0;
    for (u32 index = chunks.begin; index < chunks.end; ++index) {
      chunk loaded = load(index);
      if (ask_ahead && index + 1 < chunks.end) { ask_for(index + 1); }
      if (nullable) { replace_nulls(loaded); }
#pragma unroll
      for (int i = 0; i < loads * per_load; i += 2) { take(row(loaded, i), row(loaded, i + 1)); }
    }
  }

 private:
  struct chunk {
    packed<value, per_load> values[loads];
    packed<Number, per_load> numbers[loads];
    u32 valid;  // each lane holds one word of the chunk's bitmap
  };

  [[nodiscard]] __device__ u32 chunk_words() const { return lanes_ * per_load * loads / 32; }

  [[nodiscard]] __device__ chunk load(u32 index) const {
    const u32 first = index * loads * lanes_ + position_;
    const uint4* const values = values_ + first;
    const auto* const numbers = numbers_ + (first - first_pack_);
    chunk loaded;
    loaded.valid = valid_ != nullptr && position_ < chunk_words() ? valid_[index * chunk_words() + position_] : ~0U;
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      loaded.values[i] = same_bits<packed<value, per_load>>(__ldcs(values + i * lanes_));
      loaded.numbers[i] = streamed_ ? load_once(numbers + i * lanes_) : numbers[i * lanes_];
    }
    return loaded;
  }

  [[nodiscard]] __device__ numbered<typename Op::total> row(const chunk& loaded, int i) const {
    return {loaded.numbers[i / per_load][i % per_load], op_.lift(loaded.values[i / per_load][i % per_load])};
  }

  __device__ void ask_for(u32 index) const {
    constexpr u32 packs = loads * warp_size;
    prefetch(values_ + index * packs, packs * sizeof(*values_));
    prefetch(numbers_ + (index * packs - first_pack_), packs * sizeof(*numbers_));
    if (valid_ != nullptr) { prefetch(valid_ + index * chunk_words(), 1); }
  }

  __device__ void replace_nulls(chunk& loaded) const {
    const auto neutral = static_cast<value>(op_.lower(Op::identity()));
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      const u32 bit = (i * lanes_ + position_) * per_load;
      const u32 valid = __shfl_sync(all_lanes, loaded.valid, lane() - position_ + bit / 32) >> (bit % 32);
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
  u32 first_pack_;
  u32 lanes_;
  u32 position_;
  bool streamed_;
};

}  // namespace tuned_groupby::detail
