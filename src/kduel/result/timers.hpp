// Which timer each stored case was taken with. Times from two timers differ by more than a threshold.
#pragma once

#include <kduel/result/match.hpp>

#include <span>
#include <unordered_map>

namespace kduel {

std::vector<case_id> ids_of(std::span<const case_result> cases);

class stored_timers {
 public:
  /// Knows no case until it learns some.
  explicit stored_timers(case_matcher matcher) : matcher_(std::move(matcher)) {}

  stored_timers(const result& baseline, const axis_defaults& current_defaults);

  void learn(std::span<const case_result> cases);

  /// Of the stored case that is `id` in all but its timer. If there are several, of the one whose sweep named none.
  [[nodiscard]] std::optional<timer_mode> timer_of(const case_id& id) const;

  /// Fails as bad input if one of `ids` would miss its stored case only because their timers differ.
  /// `ids` are all the cases of a run, since a sweep can take one case with two timers.
  void require_same(std::span<const case_id> ids) const;

 private:
  [[nodiscard]] std::string key_without_timer(case_id id) const;

  case_matcher matcher_;
  std::unordered_map<std::string, std::vector<timer_mode>> timers_;
};

}  // namespace kduel
