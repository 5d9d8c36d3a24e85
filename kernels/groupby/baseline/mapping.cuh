// The baselines' first stage: from keys to group numbers, within a block or, in the fallback, over all rows.
#pragma once

#include "../replication.hpp"
#include "../tuned/numbering/key_table.cuh"

namespace kduel::kernels::groupby::baseline {

using tuned_groupby::detail::grid_thread;
using tuned_groupby::detail::grid_threads;
using tuned_groupby::detail::hash;
using tuned_groupby::detail::is_valid;

constexpr u32 block_threads = 128;
/// A thread loads this many rows before it uses any, to keep memory busy.
constexpr int rows_in_flight = 4;
constexpr u32 nothing = ~0U;

/// Every field starts as `nothing`, by the same memset that empties the global set.
struct status {
  u32 last_group;
  u32 fits_in_shared;  // 0 once the fallback is needed
  u32 factor;          // of the first block
  u32 passes;

  [[nodiscard]] __device__ u32 groups() const { return last_group + 1; }
};

/// A group is known by its owner: the row that brought its key into the global set.
struct mapping {
  status* state;
  u32* set;
  u32 set_slots;
  u32* group_of_owner;
  u32* row_groups;    // block-local numbers; in the fallback, owners
  u32* block_owners;  // `most_block_groups` for each block
  u32* block_groups;
};

template <class Keys>
__device__ u32 find_owner(const Keys& keys, const mapping& map, u32 row, typename Keys::word key) {
  for (u32 at = __umulhi(hash(key), map.set_slots);; at = at + 1 == map.set_slots ? 0 : at + 1) {
    u32 owner = map.set[at];
    if (owner == nothing) { owner = atomicCAS(map.set + at, nothing, row); }
    if (owner == nothing) {
      const u32 group = atomicAdd(&map.state->last_group, 1) + 1;
      map.group_of_owner[row] = group;
      keys.name_group(group, key);
      return row;
    }
    if (keys.of_row(owner) == key) { return owner; }
  }
}

/// The groups of one block. It changes only between barriers, and has room for a round of new keys on top of a full
/// set.
template <class Keys>
struct block_set {
  using word = typename Keys::word;
  static constexpr u32 slots = 1024;
  static_assert(slots > most_block_groups + block_threads * rows_in_flight);

  u32 slot_rows[slots];
  u8 slot_groups[slots];  // one more than the group, or 0
  word group_keys[most_block_groups];
  u32 group_rows[most_block_groups];
  u32 size;

  [[nodiscard]] __device__ u32 find(word key) const {
    for (u32 at = __umulhi(hash(key), slots);; at = (at + 1) % slots) {
      const u32 group = slot_groups[at] - 1U;
      if (group == nothing || group_keys[group] == key) { return group; }
    }
  }

  /// False if that makes too many groups.
  __device__ bool insert(const Keys& keys, u32 row, word key) {
    for (u32 at = __umulhi(hash(key), slots);; at = (at + 1) % slots) {
      const u32 other = atomicCAS(slot_rows + at, nothing, row);
      if (other == nothing) {
        const u32 group = atomicAdd(&size, 1);
        if (group >= most_block_groups) { return false; }
        slot_groups[at] = group + 1;
        group_keys[group] = key;
        group_rows[group] = row;
        return true;
      }
      if (keys.of_row(other) == key) { return true; }
    }
  }
};

template <class Keys>
__global__ void __launch_bounds__(block_threads) map_within_blocks(const Keys keys, const mapping map) {
  __shared__ block_set<Keys> set;
  for (u32 at = threadIdx.x; at < set.slots; at += block_threads) {
    set.slot_rows[at] = nothing;
    set.slot_groups[at] = 0;
  }
  if (threadIdx.x == 0) { set.size = 0; }
  __syncthreads();

  for (u32 start = blockIdx.x * block_threads; start < keys.rows; start += rows_in_flight * grid_threads()) {
    const auto row = [&](int i) { return start + threadIdx.x + i * grid_threads(); };
    typename Keys::word key[rows_in_flight];
    bool present[rows_in_flight];
#pragma unroll
    for (int i = 0; i < rows_in_flight; ++i) {
      present[i] = row(i) < keys.rows && is_valid(keys.valid, row(i));
      key[i] = row(i) < keys.rows ? keys.of_row(row(i)) : 0;
    }
    while (true) {
      bool unknown[rows_in_flight];
      bool any_unknown = false;
#pragma unroll
      for (int i = 0; i < rows_in_flight; ++i) {
        const u32 group = present[i] ? set.find(key[i]) : nothing;
        if (row(i) < keys.rows) { map.row_groups[row(i)] = group; }
        unknown[i] = present[i] && group == nothing;
        any_unknown |= unknown[i];
      }
      if (__syncthreads_or(any_unknown) == 0) { break; }
      bool fits = true;
#pragma unroll
      for (int i = 0; i < rows_in_flight; ++i) { fits = fits && (!unknown[i] || set.insert(keys, row(i), key[i])); }
      if (__syncthreads_and(fits) == 0) {
        if (threadIdx.x == 0) { map.state->fits_in_shared = 0; }
        return;
      }
    }
  }

  if (threadIdx.x == 0) { map.block_groups[blockIdx.x] = set.size; }
  if (threadIdx.x < set.size) {
    map.block_owners[blockIdx.x * most_block_groups + threadIdx.x] =
        find_owner(keys, map, set.group_rows[threadIdx.x], set.group_keys[threadIdx.x]);
  }
}

template <class Keys>
__global__ void map_all_rows(const Keys keys, const mapping map) {
  if (map.state->fits_in_shared != 0) { return; }
  for (u32 row = grid_thread(); row < keys.rows; row += grid_threads()) {
    map.row_groups[row] = is_valid(keys.valid, row) ? find_owner(keys, map, row, keys.of_row(row)) : nothing;
  }
}

}  // namespace kduel::kernels::groupby::baseline
