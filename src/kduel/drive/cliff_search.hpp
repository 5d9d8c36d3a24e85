// Closes in on the values of an axis between which time jumps.
#pragma once

#include <kduel/result/result.hpp>

#include <set>

namespace kduel {

class cliff_search {
 public:
  explicit cliff_search(std::string axis) : axis_(std::move(axis)) {}

  struct probe {
    case_id id;
    std::size_t below = 0;  // the position of its lower neighbour
  };

  /// The cases to measure next, each within a jump that has room. None when the search is over.
  std::vector<probe> next(const std::vector<case_result>& measured);

 private:
  std::string axis_;
  std::set<std::string> tried_;
};

}  // namespace kduel
