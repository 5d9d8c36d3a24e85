// Decides from a forecast whether values are added while the rows are numbered, and shares out shared memory.
#pragma once

#include "forecast.hpp"

namespace tuned_groupby::detail {

/// See `row_counter`.
struct counter_plan {
  u32 word_groups;   // a multiple of 4
  u32 packed_bytes;  // a multiple of 16, for the groups after those
  bool in_bits;

  /// Number 0 has a word too.
  [[nodiscard]] TUNED_GROUPBY_ANYWHERE constexpr u32 word_bytes() const { return (word_groups + 4) * 4; }
  [[nodiscard]] TUNED_GROUPBY_ANYWHERE constexpr u32 all_bytes() const { return word_bytes() + packed_bytes; }
};

struct numbering_job {
  u32 rows;
  u32 capacity;
  u32 blocks;
  u32 free_bytes;  // of a block's shared memory, for its counters, and its slots or memo
  u32 columns;
  u32 total_bytes;
  u32 entry_bytes;  // of a key with its number
  bool may_defer;   // a second stage is queued for these columns
};

struct numbering_plan {
  sightings seen;
  u32 room;  // for so many groups at first
  u32 least_slots;
  u32 named;  // the sampled keys that keep the numbers which the sample gave them
  counter_plan counters;
  u32 memo_pairs;
  u32 scouts;  // the warps of a block that take one chunk before the others begin
  bool prefetches_keys;
  plan adding;  // unused if it says two stages
};

/// Short inputs mostly leave their columns to a second stage, and gain 3 µs from a larger L1 for their keys. With the
/// 1 KiB that a block reserves, this is one of the sizes at which L1 shrinks.
constexpr u32 numbering_bytes(const tuning& tuned, u32 rows, u32 columns) {
  const bool is_long = rows / tuned.multiprocessors >= 1U << 18U;  // 200 million rows are, and 10 million are not
  return columns <= 1 || is_long ? tuned.shared_bytes : least(tuned.shared_bytes, 131U << 10U);
}

/// A second stage costs an empty launch of 2 µs where it is not needed. Wide inputs mostly do need it, and those that
/// try tiles first mostly do not.
constexpr bool may_defer(const tuning& tuned, u32 rows, u32 columns, bool tries_tiles) {
  const u64 least_values = u64{tuned.deferring_from_values} * (tries_tiles ? 2 : 1);
  return columns > max_width || (columns > 1 && u64{rows} * columns >= least_values);
}

/// Totals that are staged while the rows are numbered. Sorted keys gain from it even beyond the size of L2.
TUNED_GROUPBY_ANYWHERE constexpr u32 most_staged_groups(const tuning& tuned, u32 capacity, u32 columns,
                                                        u32 total_bytes) {
  if (columns <= 1) { return 0; }
  return least<u64>(capacity, u64{tuned.cache_bytes} * 4 / (padded_columns(columns) * total_bytes));
}

/// Whether two stages are faster than one. The second can give a block one column, or take the columns in passes.
TUNED_GROUPBY_ANYWHERE constexpr bool defers(const tuning& tuned, const numbering_job& job, const sightings& seen,
                                             u32 groups) {
  const bool wide = job.columns > max_width;
  if (!job.may_defer || !seen.scattered) { return job.may_defer && wide; }
  // The key table competes with the totals for L2. With eight 8-byte columns, one stage wins at 200,000 groups by
  // 1.4 ms in 10, and loses at 300,000 by 4.
  constexpr u32 table_bytes = 48;
  if (u64{groups} * (job.columns * job.total_bytes + table_bytes) > tuned.cache_bytes) { return true; }

  const u32 slots = tuned.shared_bytes / job.total_bytes;  // of a block in the second stage
  // A warp takes the batches of a chunk one after another, which is slow unless it has several chunks.
  constexpr u32 least_block_rows = 16384;
  if (wide) { return groups <= slots || job.columns > 4 * max_width || job.rows / job.blocks < least_block_rows; }
  // With several replicas of every slot there are few bank conflicts. With eight columns the two tie near 450 groups.
  if (groups * job.columns * job.total_bytes <= tuned.shared_bytes / 7) { return false; }
  // Under skew the forecast is too low, and most rows find a slot anyway.
  if (seen.skewed()) { return groups <= slots / 8; }
  // With eight columns the two tie between 15,000 and 20,000 groups.
  return groups <= slots / 8 * 5;
}

/// A byte of counters spares L2 more atomics than a byte of slots does, so they are served first.
TUNED_GROUPBY_ANYWHERE constexpr counter_plan plan_counters(const numbering_plan& chosen, const numbering_job& job,
                                                            u32 groups, bool deferred) {
  // A counter pays only if its block may see the group more than once.
  const u32 block_rows = job.rows / job.blocks;
  const u32 with_margin = groups + groups / 4;
  // A word takes a tenth of the instructions of a byte, so all groups get one if that leaves room for the rest.
  constexpr u32 least_words = 508;  // twice as many keys as a sample can call frequent
  const bool in_words = with_margin <= least(job.free_bytes / (deferred ? 2 : 8) / 4, block_rows);
  counter_plan counters{.word_groups = most(in_words ? divide_up(with_margin, 4) * 4 : 0, least_words)};

  const u32 most_bytes = job.free_bytes - (deferred ? 0 : job.free_bytes / 5) - counters.word_bytes();
  // Bits halve the atomics of all groups. A sample in which no key repeats says little, so the room bounds them too.
  counters.in_bits = chosen.seen.scattered && groups > 2 * most_bytes && block_rows > least(groups, chosen.room) / 4;
  // A few groups without a counter would queue up at a few sectors of L2, so the margin is wide where that is cheap.
  constexpr u32 cheap_bytes = 16384;
  const u32 wanted = deferred ? chosen.room : most(groups + groups / 2, cheap_bytes);
  // A byte may carry into its neighbour, so all bytes must be of groups that there is room for.
  const u32 counted = least(least(wanted, chosen.room), block_rows);
  const u32 bytes = counters.in_bits ? most_bytes : least(counted - least(counted, counters.word_groups), most_bytes);
  counters.packed_bytes = bytes / 16 * 16;
  return counters;
}

/// A memo pays as long as it holds half of the keys. With eight pairs for each, one key in 500 stays out.
TUNED_GROUPBY_ANYWHERE constexpr u32 memo_pairs(const tuning& tuned, const numbering_job& job, u32 groups, u32 bytes) {
  const u32 pairs = bytes / (2 * job.entry_bytes);
  return job.rows / job.blocks >= tuned.memo_from_rows && groups < 4 * pairs ? least(pairs, 8 * groups) : 0;
}

TUNED_GROUPBY_ANYWHERE constexpr numbering_plan plan_numbering(const tuning& tuned, const numbering_job& job,
                                                               const sightings& seen) {
  const u32 groups = least(expected_groups(seen, job.rows), job.capacity);
  // A prefetched line outstays a streamed one in L2. That costs a large table more than the wait for the keys does.
  constexpr u32 small_table_groups = 50'000;
  numbering_plan chosen{.seen = seen,
                        .room = first_room(tuned, seen, job.rows, job.capacity),
                        .prefetches_keys = !seen.scattered || groups < small_table_groups};
  // A full grid at once would fight over the entries of the keys that the sample missed. Four rows a group find
  // 98% of them, and save 10 µs at 10,000 groups.
  if (seen.scattered && groups > seen.keys + seen.keys / 16 && groups < small_table_groups) {
    chosen.scouts = divide_up(groups, job.blocks * warp_size);
  }
  const bool deferred = defers(tuned, job, seen, groups);
  chosen.counters = plan_counters(chosen, job, groups, deferred);
  // A long tail may hold any number of keys. Entering them all again would cost more than clearing a large table.
  const bool long_tail = seen.scattered && seen.skewed() && seen.seen_once > seen.keys / 2;
  chosen.least_slots = most(sparse_slots(tuned, job.capacity),
                            long_tail ? table_slots(tuned, least(job.capacity, tuned.cached_groups)) : 0);
  // Entering the sampled keys takes a barrier, which is spared if the scouts will find them and nothing else needs it.
  chosen.named = deferred && chosen.scouts > 0 && !seen.skewed() ? 0 : seen.keys;
  const u32 spare_bytes = job.free_bytes - chosen.counters.all_bytes();
  if (deferred) {
    chosen.memo_pairs = seen.scattered ? memo_pairs(tuned, job, groups, spare_bytes) : 0;
    return chosen;
  }

  chosen.adding = {.width = widest_for(job.columns), .pass_columns = job.columns, .stages = 1};
  const u32 batches = most(divide_up(job.columns, chosen.adding.width), 1U);
  const u32 slotted = least(seen.skewed() ? 2 * groups : groups + groups / 4, job.capacity);
  share_slots(chosen.adding, tuned, {job.rows, slotted, job.columns, job.total_bytes, false, seen.scattered},
              spare_bytes / job.total_bytes / batches);
  if (!nearly_distinct(job.rows, groups)) {
    chosen.adding.staged_groups = most_staged_groups(tuned, job.capacity, job.columns, job.total_bytes);
  }
  return chosen;
}

}  // namespace tuned_groupby::detail
