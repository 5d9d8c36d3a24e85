// Takes some sides of a case through its stages: check, time, and check again on other inputs.
#pragma once

#include <kduel/execute/timing.hpp>

namespace kduel {

/// Sides that are launched against one leader: their old side or, where nothing else says what is right, the first.
struct side_group {
  std::size_t leader = 0;
  std::vector<std::size_t> followers;

  [[nodiscard]] std::vector<std::size_t> members() const {
    std::vector<std::size_t> all{leader};
    all.insert(all.end(), followers.begin(), followers.end());
    return all;
  }
};

/// Throws case_fault. `launches` must be open.
void run_groups(std::span<const side_group> groups, launcher& launches, case_timing& timing, case_result& result);

}  // namespace kduel
