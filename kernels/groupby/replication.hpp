// How many replicas of its groups' slots a baseline block keeps in shared memory, and how many passes that takes.
#pragma once

#include "query.hpp"

namespace kduel::kernels::groupby {

enum class replication_rule { fixed32, per_lane };

constexpr u32 lanes_per_warp = 32;
constexpr u32 most_block_groups = 128;
constexpr u32 count_bytes = 4;
/// What a column can lose when its values and its validity bytes are each padded to 16 bytes.
constexpr u32 column_padding = 30;

/// A block's share of the work. The output has `value_columns` of `value_bytes` each, and then the count.
struct block_load {
  u32 shared_bytes;
  u32 value_columns;
  u32 value_bytes;
  u32 rows;

  [[nodiscard]] KDUEL_ANYWHERE constexpr u32 padding() const { return column_padding * (value_columns + 1); }

  /// One slot in every column, with its validity byte.
  [[nodiscard]] KDUEL_ANYWHERE constexpr u32 slot_bytes() const {
    return value_columns * (value_bytes + 1) + count_bytes + 1;
  }
};

/// As many whole replicas as fit in `slots`, and never none.
KDUEL_ANYWHERE constexpr u32 factor_within(u32 slots, u32 groups) { return slots < groups ? 1 : slots / groups; }

KDUEL_ANYWHERE constexpr u32 fixed32_factor(u32 groups) { return factor_within(lanes_per_warp, groups); }

/// Up to a replica for each lane, as long as one pass still does and a slot can expect eight rows.
KDUEL_ANYWHERE constexpr u32 per_lane_factor(u32 groups, const block_load& load) {
  u32 slots = load.shared_bytes > load.padding() ? (load.shared_bytes - load.padding()) / load.slot_bytes() : 0;
  if (slots > lanes_per_warp * groups) { slots = lanes_per_warp * groups; }
  if (slots > load.rows / 8) { slots = load.rows / 8; }
  return factor_within(slots > lanes_per_warp ? slots : lanes_per_warp, groups);
}

/// A `slot_budget` of 0 lets the rule choose. The old rule ignores it.
KDUEL_ANYWHERE constexpr u32 replication_factor(replication_rule rule, u32 slot_budget, u32 groups,
                                                const block_load& load) {
  if (rule == replication_rule::fixed32) { return fixed32_factor(groups); }
  return slot_budget != 0 ? factor_within(slot_budget, groups) : per_lane_factor(groups, load);
}

/// The shared memory with which a budget of slots takes one pass.
constexpr std::uint64_t bytes_for_budget(u32 slot_budget, const block_load& load) {
  return std::uint64_t{slot_budget} * load.slot_bytes() + load.padding();
}

KDUEL_ANYWHERE constexpr u32 padded(u32 bytes) { return (bytes + 15) / 16 * 16; }

/// A column's values, followed by its validity bytes.
KDUEL_ANYWHERE constexpr u32 column_bytes(u32 slots, u32 value_bytes) {
  return padded(slots * value_bytes) + padded(slots);
}

/// Whether any block can make progress, however many groups it has. No value is narrower than the count.
constexpr bool one_column_fits(const block_load& load) {
  return column_bytes(most_block_groups, load.value_bytes) <= load.shared_bytes;
}

struct pass_columns {
  u32 values;
  bool count;  // it comes last, so this is the last pass
};

/// The columns of the pass that starts at value column `first`.
KDUEL_ANYWHERE constexpr pass_columns columns_in_pass(u32 first, u32 slots, const block_load& load) {
  const u32 each = column_bytes(slots, load.value_bytes);
  const u32 left = load.value_columns - first;
  if (left > load.shared_bytes / each) { return {load.shared_bytes / each, false}; }
  return {left, left * each + column_bytes(slots, count_bytes) <= load.shared_bytes};
}

}  // namespace kduel::kernels::groupby
