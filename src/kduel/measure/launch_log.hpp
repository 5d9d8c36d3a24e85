// Sums up what a side's traced launches put on the GPU.
#pragma once

#include <kduel/measure/device_queue.hpp>

#include <span>

namespace kduel {

class launch_log {
 public:
  /// A longer list is folded to one entry for each name.
  static constexpr std::size_t most_listed = 64;

  /// The records of one launch, in the order in which they started.
  void add(std::span<const activity_record> records);

  /// The medians over those launches that did what most of them did. Empty if none was traced.
  [[nodiscard]] launched_list typical() const;

 private:
  std::vector<launched_list> launches_;
};

}  // namespace kduel
