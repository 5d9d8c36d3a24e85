// Pure functions that turn a sample of the keys into a number of groups, and that into room in the key table.
// A forecast steers speed only: any keys are grouped rightly, whatever it said.
#pragma once

#include "../plan.hpp"

namespace tuned_groupby::detail {

/// What the sampled rows held. A run of equal keys counts as one sighting.
struct sightings {
  u32 keys;
  u32 frequent;
  u32 seen_twice;
  u32 seen_once;
  u32 neighbours;  // pairs of adjacent rows
  u32 changes;     // those of the pairs whose keys differ
  bool scattered;  // nearby rows mostly differ

  [[nodiscard]] TUNED_GROUPBY_ANYWHERE constexpr bool none_repeated() const { return keys > 0 && seen_once == keys; }
  [[nodiscard]] TUNED_GROUPBY_ANYWHERE constexpr bool skewed() const { return frequent > 0 && seen_once > 0; }
};

/// Chao's estimate. It is close for keys of equal frequency, and up to ten times too low for 100,000 Zipf keys.
TUNED_GROUPBY_ANYWHERE constexpr u32 groups_by_repeats(const sightings& seen, u32 rows) {
  if (seen.none_repeated()) { return rows; }
  return seen.keys + seen.seen_once * (most(seen.seen_once, 1U) - 1) / (2 * (seen.seen_twice + 1));
}

/// There are no more groups than runs, which gives the better figure for sorted keys.
TUNED_GROUPBY_ANYWHERE constexpr u32 expected_groups(const sightings& seen, u32 rows) {
  constexpr u32 missed_changes = 4;  // a sample that should meet so many meets none once in 50 times
  const u64 runs = u64{rows} * (seen.changes + missed_changes) / most(seen.neighbours, missed_changes);
  return most(most<u32>(least<u64>(least(groups_by_repeats(seen, rows), rows), runs), seen.keys), 1U);
}

TUNED_GROUPBY_ANYWHERE constexpr u32 cached_slots(const tuning& tuned) { return tuned.cached_groups / 2 * 3 + 2; }

/// Half full, or two thirds where that keeps the table in L2.
TUNED_GROUPBY_ANYWHERE constexpr u32 table_slots(const tuning& tuned, u32 room) {
  return room > tuned.cached_groups ? 2 * room : least(2 * room, cached_slots(tuned));
}

/// The least table, which is cleared while the sample is drawn. One key that needs a second probe holds up its whole
/// warp, so at 1,000 groups a table that is a quarter full costs a sixth more than this one.
TUNED_GROUPBY_ANYWHERE constexpr u32 sparse_slots(const tuning& tuned, u32 capacity) {
  return least<u64>(u64{capacity} * 8, cached_slots(tuned) / 4);
}

/// Clearing the totals of so many groups takes about as long as stopping once to make more room.
TUNED_GROUPBY_ANYWHERE constexpr u32 cheap_room(const tuning& tuned) { return tuned.cached_groups / 16 * 3; }

/// Two-byte keys have so few groups that there can be room for all, and that half the sample tells enough.
TUNED_GROUPBY_ANYWHERE constexpr bool has_few_choices(const tuning& tuned, u32 capacity) {
  return capacity <= cheap_room(tuned) / 3;
}

/// The groups to make room for at first. Running out stops the whole grid, but too much room takes time to clear and
/// pushes the table out of L2.
TUNED_GROUPBY_ANYWHERE constexpr u32 first_room(const tuning& tuned, const sightings& seen, u32 rows, u32 capacity) {
  if (has_few_choices(tuned, capacity)) { return capacity; }
  const u64 groups = expected_groups(seen, rows);
  u64 room = seen.scattered && !seen.none_repeated() ? 2 * groups : groups + groups / 2;
  if (seen.skewed()) { room = most(room, least<u64>(16 * groups, cheap_room(tuned))); }
  // A million scattered keys repeat only five times in the sample, so the forecast may be twice too high. Once in 100
  // times they do not repeat at all, which matters if there are so many rows that growing would cost little.
  const bool may_fit = seen.none_repeated()
                           ? seen.changes == seen.neighbours && rows / 32 > tuned.cached_groups
                           : groups < 2 * u64{tuned.cached_groups} && seen.changes > seen.neighbours / 2;
  if (may_fit) { room = least<u64>(room, tuned.cached_groups); }
  return most<u32>(least<u64>(room, capacity), seen.keys);
}

/// The room to make when `groups` have outgrown `room`. Beyond L2 every key is entered again each time, which keys that
/// never repeat would soon call for; but those that do are looked up faster in a smaller table.
TUNED_GROUPBY_ANYWHERE constexpr u32 more_room(const tuning& tuned, const sightings& seen, u32 room, u32 groups,
                                               u32 capacity) {
  const u64 grown = room < tuned.cached_groups ? least<u64>(u64{room} * 3, tuned.cached_groups)
                                               : u64{room} * (seen.none_repeated() ? 16 : 2);
  return least<u64>(most<u64>(grown, groups), capacity);
}

}  // namespace tuned_groupby::detail
