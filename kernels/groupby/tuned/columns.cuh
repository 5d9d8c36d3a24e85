// The inputs and outputs of a groupby. Every pointer is to device memory, and bitmaps are Arrow's: 1 means valid.
#pragma once

#include "primitives.cuh"

#include <span>

namespace tuned_groupby {

/// A key made of `Parts` integer columns, of 8 bytes in all at most.
template <class T, int Parts = 1>
  requires(std::is_integral_v<T> && sizeof(T) * Parts <= 8)
struct key_columns {
  const T* parts[Parts];  // 16-byte aligned
  const u32* valid;       // may be null; rows with a null key are dropped
  u32 rows;               // under 2^31

  T* group_parts[Parts];
  u32* group_sizes;
  u32* group_count;

  /// How many different keys there can be, up to 2^32.
  static constexpr u64 choices = u64{1} << detail::least<std::size_t>(8 * sizeof(T) * Parts, 32);

  /// The length that every output must have.
  [[nodiscard]] constexpr u32 capacity() const { return static_cast<u32>(detail::least<u64>(rows, choices)); }

  /// A whole key as one integer.
  using word = std::conditional_t<sizeof(T) * Parts <= 4, u32, u64>;

  /// The keys of consecutive rows, as they were loaded.
  template <int Count>
  struct batch {
    static constexpr int count = Count;

    detail::packed<T, Count> loaded[Parts];
    u32 bitmap;
    u32 first;

    __device__ word operator[](int i) const {
      if constexpr (sizeof(T) == 1 && Parts == 2 &&
                    Count >= 4) {  // two instructions where the compiler would spend four
        return __byte_perm(loaded[0].words[i / 4], loaded[1].words[i / 4], 0x40 + 0x11 * (i % 4)) & 0xffffU;
      } else {
        return join([&](int part) { return loaded[part][i]; });
      }
    }

    /// A bit for each row that exists and has a key.
    [[nodiscard]] __device__ u32 present(u32 all_rows) const {
      return (bitmap >> (first % 32)) & ((1U << min(all_rows - min(first, all_rows), u32{Count})) - 1);
    }
  };

  /// `first` is a multiple of `Count`, and may lie past the last row. Nothing here waits for the loads.
  template <int Count, bool Stream = false>
  [[nodiscard]] __device__ batch<Count> load(u32 first) const {
    batch<Count> keys;
    keys.first = first;
    keys.bitmap = valid != nullptr && first < rows ? valid[first / 32] : ~0U;
#pragma unroll
    for (int part = 0; part < Parts; ++part) {
      keys.loaded[part] = {};
      if (first + Count <= rows) {
        const auto* const at = reinterpret_cast<const detail::packed<T, Count>*>(parts[part] + first);
        keys.loaded[part] = Stream ? detail::load_once(at) : *at;
      } else {
#pragma unroll 1
        for (u32 row = rows; row > first; --row) { keys.loaded[part].push_front(parts[part][row - 1]); }
      }
    }
    return keys;
  }

  __device__ void prefetch(u32 first, u32 count, u32 thread, u32 threads) const {
    constexpr u32 line_rows = detail::line_bytes / sizeof(T);
#pragma unroll 1
    for (u32 row = first + thread * line_rows; row < min(first + count, rows); row += threads * line_rows) {
#pragma unroll
      for (int part = 0; part < Parts; ++part) { detail::prefetch_line(parts[part] + row); }
    }
  }

  [[nodiscard]] __device__ word of_row(u32 row) const {
    return join([&](int part) { return parts[part][row]; });
  }

  [[nodiscard]] __device__ word of_group(u32 group) const {
    return join([&](int part) { return group_parts[part][group]; });
  }

  __device__ void name_group(u32 group, word key) const {
#pragma unroll
    for (int part = 0; part < Parts; ++part) { group_parts[part][group] = static_cast<T>(key >> (part * part_bits)); }
  }

 private:
  static constexpr int part_bits = 8 * sizeof(T);

  template <class Read>
  __device__ static word join(Read read) {
    word key = 0;
#pragma unroll
    for (int part = 0; part < Parts; ++part) {
      key |= word{static_cast<std::make_unsigned_t<T>>(read(part))} << (part * part_bits);
    }
    return key;
  }
};

template <class Op>
struct value_column {
  const typename Op::value* values;  // 16-byte aligned
  const u32* valid;                  // may be null; null values are skipped

  typename Op::result* results;  // 0 for a group with no value
  u8* result_valid;              // a byte for each group; used only where `valid` is given
};

namespace detail {
/// Columns travel as kernel arguments, which saves a copy to the device and a load from it.
template <class Op, u32 Capacity = launch_columns>
struct column_list {
  u32 count = 0;
  bool nullable = false;
  value_column<Op> each[Capacity] = {};

  explicit column_list(std::span<const value_column<Op>> columns) {
    for (const value_column<Op>& column : columns) {
      each[count++] = column;
      nullable |= column.valid != nullptr;
    }
  }
};
}  // namespace detail

}  // namespace tuned_groupby
