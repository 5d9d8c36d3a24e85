#include <kduel/result/baseline.hpp>

#include <kduel/result/match.hpp>
#include <kduel/stats/stored.hpp>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace kduel {

namespace {
/// A case can stand in a file more than once; the k-th meets the k-th, and any further ones the last.
struct namesakes {
  std::vector<const side_result*> sides;
  std::size_t next = 0;

  const side_result& take() { return *sides[std::min(next++, sides.size() - 1)]; }
};

using side_index = std::unordered_map<std::string, std::map<std::string, namesakes>>;

/// A side is the same side whether or not --old gave it a twin.
std::string stem_of(const std::string& label) {
  return label.ends_with("@new") ? label.substr(0, label.size() - 4) : label;
}

bool was_selected(const case_id& id, const selection& chosen) {
  return std::ranges::all_of(chosen, [&](const auto& axis) {
    const value* given = find_value(id.axes, axis.first);
    return given == nullptr || std::ranges::count(axis.second, *given) > 0;
  });
}

void hold_side(case_result& owner, side_result& side, const side_result& stored, std::size_t comparisons) {
  const auto runs = run_medians(side);
  if (side.status == side_status::wrong) {
    // It was right when the baseline was made, so its being wrong now is no old bug that a new side fixes.
    for (auto& other : owner.sides) { other.against = other.against == side.label ? "" : other.against; }
  } else if (runs.empty() && side.status <= side_status::skipped) {
    side.message = "the baseline has a time for it, but now " +
                   (side.message.empty() ? "it has none" : "it is skipped: " + side.message);
    side.status = side_status::error;
  }
  if (runs.empty()) { return; }
  const auto stored_runs = run_medians(stored);
  comparison& compared = side.stored.emplace(comparison{judge_runs(stored_runs, runs, {owner.threshold, comparisons})});
  compared.method = stored_runs.size() >= runs_for_prediction ? method::runs : method::threshold;
  compared.threshold = owner.threshold;
  compared.old_median_s = *stored.median_s;
  if (compared.verdict == verdict::undecided) {
    compared.advice = "the baseline's runs differ too much to tell; merge more runs into it";
  }
}

side_result gone(const side_result& stored) {
  return {.label = stored.label,
          .variant = stored.variant,
          .role = stored.role,
          .status = side_status::error,
          .message = "it is in the baseline, but gone from this run",
          .presence = presence::removed};
}

void hold(result& current, const result& baseline, const std::vector<case_id>& of_other_shards, bool may_miss_cases) {
  case_matcher matcher;
  matcher.learn_defaults(current);
  matcher.learn_defaults(baseline);
  side_index index;
  std::size_t comparisons = 0;
  strings stored_keys;
  for (const auto& one : baseline.cases) {
    auto& of_case = index[stored_keys.emplace_back(matcher.key(one.id))];
    for (const auto& side : one.sides) {
      if (run_medians(side).empty()) { continue; }
      of_case[stem_of(side.label)].sides.push_back(&side);
      ++comparisons;
    }
  }

  std::unordered_map<std::string, std::size_t> positions;
  for (auto& one : current.cases) {
    const std::string key = matcher.key(one.id);
    positions.emplace(key, &one - current.cases.data());
    auto& of_case = index[key];
    for (auto& side : one.sides) {
      side.stored.reset();
      if (const auto found = of_case.find(stem_of(side.label)); found != of_case.end()) {
        hold_side(one, side, found->second.take(), comparisons);
      } else if (side.status == side_status::ok && !side.label.ends_with("@old")) {
        side.presence = presence::added;
      }
    }
  }

  std::unordered_set<std::string> elsewhere;
  for (const auto& id : of_other_shards) { elsewhere.insert(matcher.key(id)); }
  for (std::size_t i = 0; i < baseline.cases.size(); ++i) {
    const std::string& key = stored_keys[i];
    const case_result& stored = baseline.cases[i];
    if (!positions.contains(key) &&
        (may_miss_cases || elsewhere.contains(key) || !was_selected(matcher.completed(stored.id), current.selection))) {
      continue;
    }
    for (const auto& side : stored.sides) {
      const auto found = index[key].find(stem_of(side.label));
      if (side.label.ends_with("@old")) { continue; }
      if (found == index[key].end() || std::exchange(found->second.next, 1) > 0) { continue; }
      const auto [position, is_new] = positions.emplace(key, current.cases.size());
      if (is_new) { current.cases.push_back({stored.id}); }
      current.cases[position->second].sides.push_back(gone(side));
    }
  }
  const environment& before = baseline.environment;
  if (before.gpu.empty() && !before.cpu.empty() && !current.environment.cpu.empty() &&
      before.cpu != current.environment.cpu) {
    current.notices.push_back("the baseline comes from another CPU: " + before.cpu);
  }
}
}  // namespace

void require_usable_baseline(const result& baseline, std::string_view name, const environment& now, bool any_gpu) {
  if (!any_gpu) { require_same_gpu(baseline.environment, now); }
  if (!baseline.complete) { fail_unmeasured("{} is incomplete, so nothing can pass against it", name); }
  if (baseline.depth != depth::timed || baseline.activity == activity::build) {
    fail_input("{} holds no timings", name);
  }
}

void hold_against_baseline(result& current, const result& baseline, const std::vector<case_id>& of_other_shards) {
  // A case that no shard has is reported once, by the first.
  hold(current, baseline, of_other_shards, current.runs.front().shard != 1);
}

result compare_results(const result& baseline, result current, std::optional<double> threshold) {
  current.activity = activity::compare;
  current.depth = depth::timed;
  current.builds.clear();
  current.differences.clear();
  for (auto& one : current.cases) {
    one.threshold = threshold.value_or(one.threshold);
    // What an earlier gate found to be gone from its own baseline was never part of this run.
    std::erase_if(one.sides, [](const side_result& side) { return side.presence == presence::removed; });
    for (auto& side : one.sides) {
      side.paired.reset();
      side.presence.reset();
      side.against.clear();
    }
  }
  std::erase_if(current.cases, [](const case_result& one) { return one.sides.empty(); });
  if (current.is_one_shard()) {
    current.notices.push_back(
        fmt::format("only shard {}/{} was compared", current.runs.front().shard, current.runs.front().shards));
  }
  if (!current.selection.empty()) {
    current.notices.emplace_back("only the cases that -a chose for the new run were compared");
  }
  hold(current, baseline, {}, current.is_one_shard());
  return current;
}

}  // namespace kduel
