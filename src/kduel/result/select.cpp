#include <kduel/result/select.hpp>

#include <kduel/result/match.hpp>

#include <set>

namespace kduel {

namespace {
named_values selectable(const case_id& id) {
  named_values all = id.axes;
  if (find_value(all, "workload") == nullptr) { all.emplace_back("workload", id.workload); }
  return all;
}

bool matches(const value& wanted, const value& given) {
  const std::string pattern = portable_name(to_string(wanted));
  const std::string text = portable_name(to_string(given));
  if (pattern.ends_with('*')) { return text.starts_with(pattern.substr(0, pattern.size() - 1)); }
  return text == pattern || parse_number(pattern) == given;
}

/// A slip of the hand must not quietly leave cases out of a gate.
void require_known(const selection& chosen, const std::map<std::string, std::set<value>>& known) {
  for (const auto& [axis, values] : chosen) {
    const auto found = known.find(axis);
    if (found == known.end()) {
      strings names;
      for (const auto& entry : known) { names.push_back(entry.first); }
      fail_input("-a: {}", unknown_name("axis", axis, names));
    }
    for (const auto& wanted : values) {
      if (std::ranges::none_of(found->second, [&](const value& given) { return matches(wanted, given); })) {
        fail_input("-a: no case of either file has {}={}", axis, to_string(wanted));
      }
    }
  }
}
}  // namespace

bool is_selected(const case_id& id, const selection& chosen) {
  const named_values place = selectable(id);
  return std::ranges::all_of(chosen, [&](const auto& axis) {
    const value* given = find_value(place, axis.first);
    return given == nullptr ||
           std::ranges::any_of(axis.second, [&](const value& wanted) { return matches(wanted, *given); });
  });
}

void keep_selected(result& baseline, result& current, const selection& chosen) {
  if (chosen.empty()) { return; }
  case_matcher matcher;
  matcher.learn_defaults(current.axis_defaults);
  matcher.learn_defaults(baseline.axis_defaults);
  std::map<std::string, std::set<value>> known;
  for (result* whole : {&baseline, &current}) {
    std::erase_if(whole->cases, [&](const case_result& one) {
      const case_id id = matcher.completed(one.id);
      for (const auto& [axis, given] : selectable(id)) { known[axis].insert(given); }
      return !is_selected(id, chosen);
    });
  }
  require_known(chosen, known);
  for (const auto& [axis, values] : chosen) { current.selection[axis] = values; }
}

}  // namespace kduel
