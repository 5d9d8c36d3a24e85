// Verdicts from blocks of interleaved launches.
#pragma once

#include <kduel/stats/verdict.hpp>

#include <cstddef>
#include <span>

namespace kduel {

/// The total time of each side's launches in one block.
struct block {
  double old_s = 0;
  double new_s = 0;
};

struct paired_test {
  double threshold = default_threshold;
  std::size_t comparisons = 1;  // in the whole sweep

  /// What `slower` and `faster` need.
  [[nodiscard]] double strict_level() const { return static_cast<double>(comparisons) / error_rate; }
};

/// The verdict of the median block alone; `total_ratio` is filled in but not heeded. Needs at least one block.
finding judge_median(std::span<const block> blocks, paired_test test);

/// Total new time over total old time, without the block that does most for the new side: a stall of the old side must
/// not pay for a tail of the new.
double cautious_total_ratio(std::span<const block> blocks);

/// Whether the totals of long runs of blocks prove a slowdown of twice the threshold: a tail, and not one stall.
bool has_proven_tail(std::span<const block> blocks, std::size_t blocks_per_run, paired_test test);

}  // namespace kduel
