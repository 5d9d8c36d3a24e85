// Spreads tasks over the cores that the process could use when this was made, even if its thread is pinned later.
#pragma once

#include <sched.h>

#include <cstddef>
#include <functional>

namespace kduel::checking {

class cores {
 public:
  cores();

  [[nodiscard]] std::size_t count() const { return count_; }

  /// Calls `task`, which must not throw, for each of [0, tasks), on at most `most_threads`. No thread outlives the
  /// call, so none can disturb a timing.
  void share(std::size_t tasks, std::size_t most_threads, const std::function<void(std::size_t)>& task) const;

 private:
  cpu_set_t allowed_{};
  std::size_t count_ = 1;
};

}  // namespace kduel::checking
