#include <kduel/result/timers.hpp>

#include <set>

namespace kduel {

std::vector<case_id> ids_of(std::span<const case_result> cases) {
  std::vector<case_id> ids;
  ids.reserve(cases.size());
  for (const auto& one : cases) { ids.push_back(one.id); }
  return ids;
}

stored_timers::stored_timers(const result& baseline, const axis_defaults& current_defaults) {
  matcher_.learn_defaults(current_defaults);
  matcher_.learn_defaults(baseline.axis_defaults);
  learn(baseline.cases);
}

std::string stored_timers::key_without_timer(case_id id) const {
  id.timing.timer = {};
  return matcher_.key(id);
}

void stored_timers::learn(std::span<const case_result> cases) {
  for (const auto& one : cases) {
    auto& timers = timers_[key_without_timer(one.id)];
    if (std::ranges::count(timers, one.id.timing.timer) > 0) { continue; }
    timers.insert(one.id.timing.timer_is_named ? timers.end() : timers.begin(), one.id.timing.timer);
  }
}

std::optional<timer_mode> stored_timers::timer_of(const case_id& id) const {
  const auto found = timers_.find(key_without_timer(id));
  return found == timers_.end() ? std::nullopt : std::optional(found->second.front());
}

void stored_timers::require_same(std::span<const case_id> ids) const {
  std::set<std::pair<std::string, timer_mode>> taken;
  for (const auto& id : ids) { taken.emplace(key_without_timer(id), id.timing.timer); }
  for (const auto& id : ids) {
    const auto found = timers_.find(key_without_timer(id));
    if (found == timers_.end() || std::ranges::count(found->second, id.timing.timer) > 0) { continue; }
    for (const timer_mode stored : found->second) {
      if (taken.contains({found->first, stored})) { continue; }
      fail_input(R"({0} is timed by "{1}" in one result and by "{2}" in the other, and such times cannot be compared; )"
                 R"(put "timer": "{1}" in the sweep, or measure the earlier result again)",
                 case_id{id.workload, id.axes}.title(), name_of(stored), name_of(id.timing.timer));
    }
  }
}

}  // namespace kduel
