// Small device utilities that the other headers of this folder share.
#pragma once

#include "plan.hpp"

#include <cuda_runtime.h>

#include <type_traits>

namespace tuned_groupby::detail {

constexpr u32 all_lanes = ~0U;

__device__ inline u32 lane() { return threadIdx.x % warp_size; }
__device__ inline u32 lanes_below() { return (1U << lane()) - 1; }
__device__ inline u32 grid_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline u32 grid_threads() { return gridDim.x * blockDim.x; }

/// For a power of two.
__device__ inline u32 exponent_of(u32 power) { return __popc(power - 1); }

template <class To, class From>
__host__ __device__ To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

/// Two multiplications by large odd numbers, so that the upper bits, which callers use, depend on the whole key.
__device__ inline u32 hash(u64 key) {
  key *= 0x9e3779b97f4a7c15ULL;
  return (static_cast<u32>(key >> 32U) ^ (static_cast<u32>(key) >> 15U)) * 0x85ebca6bU;
}

constexpr u32 line_bytes = 128;  // of L1 and L2

__device__ inline void prefetch_line(const void* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

__device__ inline bool has_bit(u32 bits, u32 i) { return ((bits >> i) & 1U) != 0; }

/// Reads an Arrow validity bitmap. Without one, every row is valid.
__device__ inline bool is_valid(const u32* bitmap, u32 row) {
  return bitmap == nullptr || has_bit(bitmap[row / 32], row % 32);
}

template <class T>
__device__ T* dynamic_shared() {
  extern __shared__ uint4 dynamic_shared_memory[];
  return reinterpret_cast<T*>(dynamic_shared_memory);
}

template <class T>
__device__ void fill(T* cells, std::size_t count, T value, u32 thread, u32 threads) {
  for (std::size_t i = thread; i < count; i += threads) { cells[i] = value; }
}

/// Consecutive elements that move in as few instructions as possible. They stay in whole words until they are used,
/// since unpacking them would wait for the load.
template <class T, int Count>
struct alignas(sizeof(T) * Count < 16 ? sizeof(T) * Count : 16) packed {
  static constexpr int per_word = least<int>(most<int>(4 / sizeof(T), 1), Count);
  using word = std::conditional_t<per_word == 1, T, std::conditional_t<sizeof(T) * per_word == 4, u32, std::uint16_t>>;
  word words[Count / per_word];

  __device__ T operator[](int i) const {
    if constexpr (per_word == 1) {
      return words[i];
    } else {
      return static_cast<T>(words[i / per_word] >> (i % per_word * 8 * sizeof(T)));
    }
  }

  /// Sets an element that is still zero.
  __device__ void set(int i, T value) {
    words[i / per_word] |= static_cast<word>(static_cast<std::make_unsigned_t<T>>(value))
                           << (i % per_word * 8 * sizeof(T));
  }

  /// For loops that are not unrolled: an index known only at run time would move the words out of registers.
  __device__ void push_front(T value) {
    packed moved{};
    moved.set(0, value);
#pragma unroll
    for (int i = 1; i < Count; ++i) { moved.set(i, (*this)[i - 1]); }
    *this = moved;
  }
};

/// A streaming load, whose lines are the first that L2 evicts.
template <class T>
__device__ T load_once(const T* at) {
  using piece = std::conditional_t<
      alignof(T) == 16, uint4,
      std::conditional_t<
          alignof(T) == 8, uint2,
          std::conditional_t<alignof(T) == 4, u32, std::conditional_t<alignof(T) == 2, std::uint16_t, u8>>>>;
  piece pieces[sizeof(T) / sizeof(piece)];
#pragma unroll
  for (u32 i = 0; i < sizeof(T) / sizeof(piece); ++i) { pieces[i] = __ldcs(reinterpret_cast<const piece*>(at) + i); }
  return same_bits<T>(pieces);
}

/// Part `index` of `parts` nearly equal parts of [begin, end).
struct range {
  u32 begin;
  u32 end;

  [[nodiscard]] __device__ range part(u32 index, u32 parts) const {
    const u32 each = (end - begin) / parts;
    const u32 longer = (end - begin) % parts;
    const u32 first = begin + index * each + min(index, longer);
    return {first, first + each + (index < longer ? 1 : 0)};
  }
};

/// Adds every lane's `count` to `counter` with one atomic, and returns where this lane's share begins.
__device__ inline u32 take_together(u32* counter, u32 count) {
  u32 through = count;
#pragma unroll
  for (u32 distance = 1; distance < warp_size; distance *= 2) {
    const u32 below = __shfl_up_sync(all_lanes, through, distance);
    through += lane() >= distance ? below : 0;
  }
  const u32 first = lane() == warp_size - 1 ? atomicAdd(counter, through) : 0;
  return __shfl_sync(all_lanes, first, warp_size - 1) + through - count;
}

/// This lane, and perhaps the others that want the same `target`, whose atomics would queue up behind each other.
/// Matching is slow on distinct values, so it is done only if the first lane's target repeats.
__device__ inline u32 peers_in(u32 target, bool wanted) {
  const u32 wanting = __ballot_sync(all_lanes, wanted);
  const u32 first = __shfl_sync(all_lanes, target, __ffs(wanting) - 1);
  if (__popc(__ballot_sync(all_lanes, target == first) & wanting) <= 1) { return 1U << lane(); }
  return __match_any_sync(all_lanes, wanted ? target : ~0U);
}

/// Thins out the lanes that want the same `target`, and leaves at least one for each.
__device__ inline bool speaks_for(u32 target, bool wanted) {
  return (peers_in(target, wanted) & lanes_below()) == 0 && wanted;
}

}  // namespace tuned_groupby::detail
