#include <kduel/result/baseline.hpp>

#include <kduel/result/baseline_checks.hpp>
#include <kduel/result/select.hpp>
#include <kduel/result/timers.hpp>

#include <unordered_set>

namespace kduel {

namespace {
/// Empty unless the side was renamed, and its label is made from its variant.
std::string former_name_of(const side_result& side) {
  const std::string name = name_of_side(side.label);
  const bool follows_variant = name == side.variant || name.starts_with(side.variant + "@");
  return follows_variant && !side.former_variant.empty() ? side.former_variant + name.substr(side.variant.size()) : "";
}

struct stored_side {
  const case_result* owner = nullptr;
  const side_result* side = nullptr;
};

/// A case can stand in a file more than once; the k-th meets the k-th, and any further ones the last.
struct namesakes {
  std::vector<stored_side> sides;
  std::size_t met = 0;

  stored_side take() { return sides[std::min(met++, sides.size() - 1)]; }
};

using sides_by_name = std::map<std::string, namesakes>;

/// The former name counts until the baseline is made again, and so itself knows of the new one.
namesakes* find_namesakes(sides_by_name& stored, const side_result& side) {
  const auto own = stored.find(name_of_side(side.label));
  const auto former = former_name_of(side).empty() ? stored.end() : stored.find(former_name_of(side));
  const bool is_settled = own != stored.end() && own->second.sides.front().side->former_variant == side.former_variant;
  const auto found = is_settled || former == stored.end() ? own : former;
  return found == stored.end() ? nullptr : &found->second;
}

void hold_side(case_result& owner, side_result& side, stored_side stored, std::size_t comparisons) {
  const bool was_timed = !run_medians(*stored.side).empty();
  check_answer(owner, side, was_timed ? stored.owner : nullptr);
  if (side.status == side_status::wrong && was_timed) {
    // It was right when the baseline was made, so its being wrong now is no old bug that a new side fixes.
    for (auto& other : owner.sides) { other.against = other.against == side.label ? "" : other.against; }
  }
  if (side.status > side_status::skipped) { return; }
  if (run_medians(side).empty()) {
    side.message =
        "the baseline has it, but now " + (side.message.empty() ? "it has no time" : "it is skipped: " + side.message);
    side.status = side_status::error;
  } else if (was_timed) {
    compare_times(side, *stored.side, {owner.threshold, comparisons});
  } else {
    side.baseline_fault = fmt::format("it has no time there ({}: {}); make the baseline again",
                                      name_of(stored.side->status), stored.side->message);
  }
}

side_result gone(const side_result& stored) {
  return {.label = stored.label,
          .variant = stored.variant,
          .role = stored.role,
          .status = side_status::skipped,
          .message = "only the baseline has it",
          .presence = presence::removed};
}

class baseline_index {
 public:
  baseline_index(const result& baseline, const axis_defaults& current_defaults) : baseline_(&baseline) {
    matcher_.learn_defaults(current_defaults);
    matcher_.learn_defaults(baseline.axis_defaults);
    for (const auto& one : baseline.cases) {
      if (one.is_skipped()) { continue; }
      sides_by_name& of_case = sides_[matcher_.key(one.id)];
      for (const auto& side : one.sides) {
        if (side.presence == presence::removed || (is_twin(side) && run_medians(side).empty())) { continue; }
        of_case[name_of_side(side.label)].sides.push_back({&one, &side});
        ++comparisons_;
      }
    }
  }

  void hold_sides(result& current) {
    for (auto& one : current.cases) {
      const std::string key = matcher_.key(one.id);
      positions_.emplace(key, &one - current.cases.data());
      for (auto& side : one.sides) {
        side.stored.reset();
        side.baseline_fault.clear();
        if (namesakes* found = find_namesakes(sides_[key], side)) {
          const stored_side stored = found->take();
          if (side.presence != presence::removed) { hold_side(one, side, stored, comparisons_); }
        } else if (side.status == side_status::ok && !is_twin(side)) {
          side.presence = presence::added;
          check_answer(one, side, nullptr);
        }
      }
    }
  }

  /// After hold_sides. `may_miss_cases` leaves whole cases that are gone for another shard to report.
  void add_gone_sides(result& current, const std::vector<case_id>& of_other_shards, bool may_miss_cases) {
    std::unordered_set<std::string> elsewhere;
    for (const auto& id : of_other_shards) { elsewhere.insert(matcher_.key(id)); }
    for (const auto& stored : baseline_->cases) {
      const std::string key = matcher_.key(stored.id);
      const bool may_be_elsewhere = may_miss_cases || elsewhere.contains(key);
      if (!positions_.contains(key) &&
          (may_be_elsewhere || !is_selected(matcher_.completed(stored.id), current.selection))) {
        continue;
      }
      for (const auto& side : stored.sides) {
        if (!is_gone(sides_[key], side, may_be_elsewhere)) { continue; }
        const auto position = positions_.find(key);
        if (position == positions_.end() || current.cases[position->second].find_side(side.label) != nullptr) {
          positions_[key] = current.cases.size();
          current.cases.push_back({stored.id});
        }
        current.cases[positions_[key]].sides.push_back(gone(side));
      }
    }
  }

 private:
  static bool is_gone(const sides_by_name& of_case, const side_result& side, bool repeats_may_be_elsewhere) {
    const auto found = of_case.find(name_of_side(side.label));
    if (found == of_case.end() || is_twin(side)) { return false; }
    const auto& [sides, met] = found->second;
    if (met > 0 && repeats_may_be_elsewhere) { return false; }
    return std::ranges::count(std::span(sides).subspan(std::min(met, sides.size())), &side, &stored_side::side) > 0;
  }

  const result* baseline_;
  case_matcher matcher_;
  std::unordered_map<std::string, sides_by_name> sides_;
  std::unordered_map<std::string, std::size_t> positions_;  // in the current result
  std::size_t comparisons_ = 0;
};

void hold(result& current, const result& baseline, const std::vector<case_id>& of_other_shards, bool may_miss_cases) {
  std::vector<case_id> ids = ids_of(current.cases);
  ids.insert(ids.end(), of_other_shards.begin(), of_other_shards.end());
  stored_timers(baseline, current.axis_defaults).require_same(ids);

  baseline_index index(baseline, current.axis_defaults);
  index.hold_sides(current);
  index.add_gone_sides(current, of_other_shards, may_miss_cases);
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
  current.waivers = {};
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
  hold(current, baseline, {}, current.is_one_shard());
  return current;
}

}  // namespace kduel
