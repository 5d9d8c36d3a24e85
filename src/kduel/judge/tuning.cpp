#include <kduel/judge/tuning.hpp>

namespace kduel {

namespace {
/// `values` may name a "side", and otherwise mean that of the choice.
bool is_candidate(const tuned_case& best, const named_values& values, const case_result& owner,
                  const side_result& side) {
  std::string label = best.side;
  for (const auto& [name, given] : values) {
    const value* own = find_value(owner.id.axes, name);
    if (own == nullptr && name == "side") {
      label = to_string(given);
    } else if (own == nullptr || *own != given) {
      return false;
    }
  }
  return !values.empty() && side.label == label;
}

/// Says nothing of a case that the workload skips with every candidate.
problem_found judge_field(const result& judged, const std::vector<const case_result*>& candidates) {
  const side_result* worst = nullptr;
  for (const case_result* owner : candidates) {
    for (const auto& side : owner->sides) {
      if (side.status == side_status::ok && place_in_tuning(judged, *owner, side) == "best") {
        if (!side.unchecked) { return {}; }
        return {exit_code::not_measured,
                "the fastest candidate is unchecked, since nothing but itself gives the answer. Add a reference"};
      }
      if (!owner->is_skipped() && (worst == nullptr || side.status > worst->status)) { worst = &side; }
    }
  }
  if (worst == nullptr) { return {}; }
  return {worst->status == side_status::wrong ? exit_code::wrong : exit_code::not_measured,
          "no candidate is right" + because(worst->message)};
}
}  // namespace

case_id without_axes(case_id candidate, const strings& tuned) {
  std::erase_if(candidate.axes, [&](const auto& axis) { return contains(tuned, axis.first); });
  return candidate;
}

std::string_view place_in_tuning(const result& tuned, const case_result& owner, const side_result& side) {
  if (tuned.best.empty()) { return ""; }
  const case_id rest = without_axes(owner.id, tuned.tuned_axes);
  const auto best = std::ranges::find_if(
      tuned.best, [&](const tuned_case& one) { return one.id.axes == rest.axes && one.id.key() == rest.key(); });
  if (best == tuned.best.end()) { return ""; }
  const auto is_it = [&](const named_values& values) { return is_candidate(*best, values, owner, side); };
  return is_it(best->choice) ? "best" : (std::ranges::any_of(best->ties, is_it) ? "tie" : "");
}

std::vector<problem_found> judge_choices(const result& judged) {
  std::map<std::string, std::vector<const case_result*>> fields;
  for (const auto& owner : judged.cases) {
    fields[without_axes(owner.id, judged.tuned_axes).title()].push_back(&owner);
  }
  std::vector<problem_found> problems;
  for (const auto& [title, candidates] : fields) {
    if (const auto found = judge_field(judged, candidates); found.code != exit_code::fine) {
      problems.push_back({found.code, title + ": " + found.text});
    }
  }
  return problems;
}

}  // namespace kduel
