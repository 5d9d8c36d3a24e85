// Holds what was measured to what was planned, so that no fault of the engine can pass for evidence.
#include <kduel/judge/judge.hpp>

#include <kduel/result/match.hpp>

#include <unordered_map>
#include <utility>

namespace kduel {

namespace {
/// A graver status that the side already has says more.
void reject(side_result& side, std::string why) {
  if (side.status > side_status::skipped) { return; }
  side.status = side_status::error;
  side.message = std::move(why);
}

/// A resumed run has its cases from a file, where names have lost their absolute paths.
bool same_name(const std::string& first, const std::string& second) {
  return portable_name(first) == portable_name(second);
}

/// Empty if nothing was altered.
std::string_view alteration(const case_result& owner, const side_result& side, const side_result& planned,
                            double threshold) {
  if (!same_name(side.variant, planned.variant)) { return "variant"; }
  if (side.role != planned.role) { return "role"; }
  if (!same_name(side.against, planned.against) || (side.paired && planned.against.empty())) { return "old side"; }
  if (side.presence != planned.presence) { return "presence"; }
  const bool heeds_threshold = !side.paired || side.paired->offset_limited || side.paired->threshold == threshold;
  if (owner.threshold != threshold || !heeds_threshold) { return "threshold"; }
  return {};
}

side_result held_side(const case_result& owner, side_result side, const side_result& planned, double threshold) {
  if (planned.status != side_status::ok && side.status <= planned.status) { return planned; }
  if (const std::string_view what = alteration(owner, side, planned, threshold); !what.empty()) {
    reject(side, fmt::format("its {} is not the one that was planned", what));
  }
  side.label = planned.label;
  side.variant = planned.variant;
  side.former_variant = planned.former_variant;
  side.role = planned.role;
  side.against = planned.against;
  side.presence = planned.presence;
  return side;
}

void hold_case(case_result& measured, const case_result& planned) {
  if (measured.oracle == oracle::none) { measured.oracle = planned.oracle; }
  const bool looks_skipped = measured.is_skipped();
  std::vector<side_result> rest = std::exchange(measured.sides, {});
  for (const auto& wanted : planned.sides) {
    const auto is_it = [&](const side_result& side) { return same_name(side.label, wanted.label); };
    const auto found = std::ranges::find_if(rest, is_it);
    const auto count = std::ranges::count_if(rest, is_it);
    side_result& side = measured.sides.emplace_back(
        count == 1 ? held_side(measured, std::move(*found), wanted, planned.threshold) : wanted);
    if (count == 1) {
      rest.erase(found);
    } else {
      std::erase_if(rest, is_it);
    }
    if (wanted.status != side_status::ok) { continue; }
    if (count != 1) { reject(side, fmt::format("it was planned once, but has {} results", count)); }
    // Planning knows which cases the workload skips, and this was none of them.
    if (looks_skipped) { reject(side, "it was planned, but skipped: " + side.message); }
  }
  for (auto& side : rest) {
    if (measured.find_side(side.label) != nullptr) { continue; }
    reject(side, "it was not planned");
    measured.sides.push_back(std::move(side));
  }
  measured.id = planned.id;
  measured.threshold = planned.threshold;
}
}  // namespace

void hold_to_plan(result& measured, std::span<const case_result> planned) {
  std::vector<case_result> found = std::exchange(measured.cases, {});
  std::unordered_map<std::string, std::vector<std::size_t>> places;  // the earliest last
  for (std::size_t i = found.size(); i-- > 0;) { places[portable_key(found[i].id)].push_back(i); }

  std::vector<bool> is_planned(found.size());
  for (const auto& wanted : planned) {
    case_result& one = measured.cases.emplace_back();
    if (auto& left = places[portable_key(wanted.id)]; !left.empty()) {
      one = std::move(found[left.back()]);
      is_planned[left.back()] = true;
      left.pop_back();
    }
    hold_case(one, wanted);
  }
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!is_planned[i]) { measured.cases.push_back(std::move(found[i])); }
  }
}

}  // namespace kduel
