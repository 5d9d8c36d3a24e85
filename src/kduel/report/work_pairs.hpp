// Finds which of the new side's kernels, copies and fills stands for which of the old side's.
#pragma once

#include <kduel/base/launched.hpp>

#include <optional>

namespace kduel::report {

/// Work that only one side has lacks the other half.
struct work_pair {
  std::optional<launched_work> before;
  std::optional<launched_work> after;

  [[nodiscard]] const launched_work& latest() const { return after ? *after : *before; }
  [[nodiscard]] double old_s() const { return before ? before->median_s : 0; }
  [[nodiscard]] double new_s() const { return after ? after->median_s : 0; }
};

/// Every piece of work is in one pair, in the order of the launch. Pairs with the same two names are joined: their
/// times and counts are sums, and their shapes are those of the one whose time changed most.
std::vector<work_pair> pair_work(const launched_list& before, const launched_list& after);

}  // namespace kduel::report
