// The tuning constants, and the pure functions that turn a number of groups into a way of aggregating them.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define TUNED_GROUPBY_ANYWHERE __host__ __device__
#else
#define TUNED_GROUPBY_ANYWHERE
#endif

namespace tuned_groupby {

using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = unsigned long long;  // the type that CUDA's atomics take

/// `tuning_for_device` fills in the first three.
struct tuning {
  u32 multiprocessors = 0;
  u32 shared_bytes = 0;  // for each block; at least `least_shared_bytes`
  u32 cache_bytes = 0;   // how much of L2 the totals of one pass may take

  /// No more rows than this are sorted in tiles, even if the device could.
  u32 small_input_rows = ~0U;
  /// Below this many values, looking for few keys costs more in launches than it can save.
  u32 few_keys_from_values = 1U << 22U;
  /// From this many scattered keys on, the general path beats tiles by more than giving them up costs.
  u32 most_tiled_groups = 8000;
  /// From this many values on, a second stage is queued in case the keys call for it. Its 2 µs are then about 5%.
  u32 deferring_from_values = 6'000'000;
  /// From this many rows a block on, it keeps a memo of the keys. With fewer, filling it costs as much as it saves.
  u32 memo_from_rows = 1U << 14U;
  /// The places at which the keys are sampled, up to one for each thread of a block.
  u32 sampled_places = 1024;
  /// The groups of the largest key table that stays in L2: two thirds of 2^21 slots.
  u32 cached_groups = 1'398'101;
  /// Every block empties its shared totals into the output, which pays only for groups with this many rows.
  u32 rows_per_shared_group = 64;
};

/// Keeps every size of the key table above its room.
constexpr u32 least_cached_groups = 16;
/// What every card has.
constexpr u32 least_shared_bytes = 48 * 1024;

enum class path : u32 {
  private_slots,   // each lane has a total of its own for every group, so there are no atomics
  shared_atomics,  // each block has a total for every group
  global_atomics,  // each block has totals for the first groups only
  block_sort       // each block sorts its rows by key, and folds each run
};

struct plan {
  path route = path::private_slots;
  u32 warps = 0;                // those of a block that have private slots
  u32 hot_groups = 0;           // the first groups, which get a shared total for each lane
  u32 shared_groups = 0;        // the first groups, hot ones included, that are in shared memory at all
  u32 replicas = 1;             // the shared totals of a group that is not hot
  u32 width = 1;                // columns that a warp takes together
  u32 staged_groups = 0;        // the first groups, whose totals for those columns lie side by side
  bool keeps_in_cache = false;  // L2 is asked to evict the staged totals last
  u32 pass_columns = 0;
  u32 passes = 1;
  u32 stages = 2;  // 1 if the values are added while the rows are numbered
};

namespace detail {

constexpr u32 warp_size = 32;
/// Half a full block, which leaves each thread the registers for twice the loads in flight.
constexpr u32 private_warps = 16;
/// A full block, since warps that wait for atomics hide each other's latency.
constexpr u32 atomic_warps = 32;
// Ten warps keep memory busy by their loads alone. Fewer must prefetch, and more than six that do overload it.
constexpr u32 self_sufficient_warps = 10;
constexpr u32 prefetching_warps = 6;
/// The unit in which L2 reads, writes and does atomics.
constexpr u32 sector_bytes = 32;
/// Eight of the narrowest totals fill a sector, and four lanes a column still load whole sectors of values.
constexpr u32 max_width = 8;
/// A byte's values, less one for a null key and one for a key that has no number yet.
constexpr u32 max_few_keys = 254;
/// Columns travel as kernel arguments, and this many take half of the 4 KiB that those may have.
constexpr u32 launch_columns = 64;
/// With the null key's, their 8-byte slots take 32 KiB, which leaves most of shared memory to the other groups.
constexpr u32 most_hot_groups = 127;
/// How many times the rows a shared group needs if keys come in runs, at whose ends all lanes go for one total.
constexpr u32 run_penalty = 16;

template <class T>
TUNED_GROUPBY_ANYWHERE constexpr T least(T a, T b) {
  return b < a ? b : a;
}

template <class T>
TUNED_GROUPBY_ANYWHERE constexpr T most(T a, T b) {
  return a < b ? b : a;
}

template <class T>
TUNED_GROUPBY_ANYWHERE constexpr T divide_up(T a, std::size_t b) {
  return (a + static_cast<T>(b) - 1) / static_cast<T>(b);
}

/// The most groups that get private slots: fewer than four warps cannot keep up with memory.
TUNED_GROUPBY_ANYWHERE constexpr u32 few_keys_limit(const tuning& tuned, u32 total_bytes) {
  return least(tuned.shared_bytes / (4 * warp_size * total_bytes) - 1, max_few_keys);
}

TUNED_GROUPBY_ANYWHERE constexpr u32 widest_for(u32 columns) {
  u32 width = 1;
  while (width < columns && width < max_width) { width *= 2; }
  return width;
}

TUNED_GROUPBY_ANYWHERE constexpr u32 padded_columns(u32 columns) {
  return divide_up(columns, widest_for(columns)) * widest_for(columns);
}

/// Room for the staged totals of any pass over at most `capacity` groups.
constexpr std::size_t staging_bytes(const tuning& tuned, std::size_t capacity, u32 columns, u32 total_bytes) {
  if (columns <= 1) { return 0; }
  const std::size_t every_column = capacity * padded_columns(columns) * total_bytes;
  return least(every_column, most<std::size_t>(tuned.cache_bytes, capacity * sector_bytes));
}

struct shape {
  u32 rows;
  u32 groups;
  u32 columns;
  u32 total_bytes;
  bool few_keys;
  bool scattered;
};

/// Groups are numbered as they appear, so where nearly every row has its own, a column's atomics are adjacent as is.
TUNED_GROUPBY_ANYWHERE constexpr bool nearly_distinct(u32 rows, u32 groups) { return groups > rows - rows / 8; }

/// The shared slots of one batch of columns. There is one hot group more than the plan says: the rows with a null key.
TUNED_GROUPBY_ANYWHERE constexpr u32 batch_slots(const plan& chosen) {
  return (chosen.hot_groups + 1) * warp_size +
         (chosen.shared_groups - chosen.hot_groups) * chosen.replicas * chosen.width;
}

TUNED_GROUPBY_ANYWHERE constexpr path atomic_route(const plan& chosen, u32 groups) {
  return groups <= chosen.shared_groups ? path::shared_atomics : path::global_atomics;
}

/// Gives `slots` to as many of the first groups as they hold, so that time rises smoothly as the rest go to L2.
TUNED_GROUPBY_ANYWHERE constexpr void share_slots(plan& chosen, const tuning& tuned, const shape& job, u32 slots) {
  // The hot groups take no more than a quarter of the slots.
  chosen.hot_groups = least(job.groups, least(slots / (4 * warp_size), most_hot_groups + 1) - 1);
  const u32 worthwhile = job.rows / tuned.rows_per_shared_group / (job.scattered ? 1 : run_penalty);
  const u32 room = least((slots - (chosen.hot_groups + 1) * warp_size) / chosen.width, worthwhile);
  const u32 cold_groups = least(job.groups - chosen.hot_groups, room);
  chosen.shared_groups = chosen.hot_groups + cold_groups;
  while (chosen.replicas * chosen.width < warp_size && cold_groups * chosen.replicas * 2 <= room) {
    chosen.replicas *= 2;
  }
  chosen.route = atomic_route(chosen, job.groups);
}

/// For rows that have been numbered.
TUNED_GROUPBY_ANYWHERE constexpr plan make_plan(const tuning& tuned, const shape& job) {
  const u32 slots = tuned.shared_bytes / job.total_bytes;
  plan chosen{.pass_columns = job.columns};
  if (job.few_keys) {
    // One group more: the rows with a null key.
    chosen.warps = least(slots / (warp_size * (job.groups + 1)), private_warps);
    if (chosen.warps < self_sufficient_warps) { chosen.warps = least(chosen.warps, prefetching_warps); }
    chosen.shared_groups = job.groups;
    chosen.replicas = chosen.warps * warp_size;
    return chosen;
  }

  // A block takes one column for as long as three groups in four have a slot that way. At 30,000 groups, where 70%
  // have, that takes 12.0 ms against 9.4.
  share_slots(chosen, tuned, job, slots);
  if (job.columns == 1 || chosen.shared_groups >= job.groups - job.groups / 4 ||
      nearly_distinct(job.rows, job.groups)) {
    return chosen;
  }

  // L2 does one atomic a sector at a time, so a pass never takes less than a sector of columns.
  const u32 cached_columns = tuned.cache_bytes / job.total_bytes / job.groups;
  chosen = {.width = widest_for(job.columns), .staged_groups = job.groups};
  if (cached_columns < chosen.width) { chosen.width = least(chosen.width, sector_bytes / job.total_bytes); }
  // Even one sector a group may be more than L2 keeps by itself. At a million groups this saves a fifth.
  chosen.keeps_in_cache = job.scattered && cached_columns < chosen.width;
  chosen.pass_columns = least(most(cached_columns / chosen.width, 1U) * chosen.width, job.columns);
  chosen.passes = divide_up(job.columns, chosen.pass_columns);
  share_slots(chosen, tuned, job, slots);
  return chosen;
}

/// Into how many stripes to cut the chunks of each of `batches`, so that at most a sixteenth of the workers' turns are
/// idle.
TUNED_GROUPBY_ANYWHERE constexpr u32 stripe_count(u32 workers, u32 batches, u32 most_stripes) {
  u32 places = workers;
  while (places % batches * 16 > places) { places += workers; }
  return most(least(places / batches, most_stripes), 1U);
}

}  // namespace detail
}  // namespace tuned_groupby
