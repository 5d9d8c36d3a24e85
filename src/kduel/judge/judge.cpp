#include <kduel/judge/judge.hpp>

#include <kduel/judge/tuning.hpp>
#include <kduel/judge/wording.hpp>

#include <algorithm>

namespace kduel {

namespace {
problem_found unproven(std::string text) { return {exit_code::not_measured, std::move(text)}; }

void keep_graver(problem_found& kept, problem_found other) {
  if (is_graver(other.code, kept.code)) { kept = std::move(other); }
}

bool compares_times(const result& judged) { return is_gated(judged) && judged.depth == depth::timed; }

problem_found judge_status(side_status status, const std::string& message) {
  switch (status) {
    case side_status::wrong: return {exit_code::wrong, "is wrong: " + message};
    case side_status::error:
    case side_status::timeout: return unproven("was not measured: " + message);
    case side_status::skipped: return unproven("was skipped: " + message);
    case side_status::ok: break;
  }
  return {};
}

problem_found judge_comparison(const comparison& compared, std::string_view against) {
  if (compared.verdict == verdict::slower) {
    return {exit_code::regression, "is " + pace_against(compared.speedup, against)};
  }
  if (compared.may_be_much_slower()) {
    return {exit_code::undecided, fmt::format("may be slower than {}{}", against, because(compared.advice))};
  }
  return {};
}

/// For a side whose status is `ok`.
problem_found judge_checks(const result& judged, const case_result& owner, const side_result& side) {
  if (side.unchecked && is_gated(judged)) {
    return unproven("is unchecked, since the workload has no reference and no other side gives the answer" +
                    because(side.message) + ". Add a reference, or gate with --old");
  }
  // With a baseline for its oracle, a side's evidence is its digests.
  const bool owes_launches = judged.depth != depth::profiled && !owner.launches_uncounted && !side.unchecked &&
                             owner.oracle != oracle::baseline;
  if (owes_launches && (side.checked_launches == 0 || owner.oracle == oracle::none)) {
    return unproven("has no launch that was checked");
  }
  return {};
}

/// For a side whose status is `ok`.
problem_found judge_timing(const result& judged, const case_result& owner, const side_result& side) {
  if (judged.depth == depth::timed && side.median_s.value_or(0) <= 0) { return unproven("has no time"); }
  if (!compares_times(judged)) { return {}; }
  if (!side.baseline_fault.empty()) { return unproven("was not compared with the baseline: " + side.baseline_fault); }
  if (!side.against.empty()) {
    // An old side that failed has no time to compare with, and answers for that itself.
    const side_result* old_side = owner.find_side(side.against);
    if (old_side == nullptr || old_side->presence == presence::removed ||
        (old_side->status == side_status::ok && !side.paired)) {
      return unproven("was not compared with " + side.against);
    }
  } else if (side.role == side_role::new_side && !side.stored && side.presence != presence::added) {
    return unproven("was compared with nothing");
  }
  return {};
}

problem_found judge_unnamed(const result& judged, const case_result& owner, const side_result& side) {
  const bool gated = is_gated(judged);
  if (side.status == side_status::skipped && side.presence == presence::removed) {
    if (!gated || judged.waivers.removed) { return {}; }
    return unproven("is gone" + because(side.message) +
                    R"(. Give --allow-removed if that is meant, or its new name under "renamed" in the sweep)");
  }
  if (owner.is_skipped() || (gated && is_fixed(owner, side))) { return {}; }
  if (is_dropped(judged, side)) { return {}; }
  if (side.status != side_status::ok) { return judge_status(side.status, side.message); }

  problem_found worst;
  if (side.failed_run) {
    worst = judge_status(side.failed_run->status, side.failed_run->message + " (in one of the merged runs)");
  }
  keep_graver(worst, judge_checks(judged, owner, side));
  keep_graver(worst, judge_timing(judged, owner, side));
  if (gated && side.paired) { keep_graver(worst, judge_comparison(*side.paired, side.against)); }
  if (gated && side.stored) { keep_graver(worst, judge_comparison(*side.stored, "the baseline")); }
  return worst;
}

template <class Test>
bool any_side(const result& judged, Test test) {
  return std::ranges::any_of(judged.cases,
                             [&](const case_result& one) { return std::ranges::any_of(one.sides, test); });
}

/// A result must not pass by having looked at nothing.
problem_found judge_extent(const result& judged) {
  if (!judged.complete) {
    return unproven("the result is incomplete" + because(judged.gaps ? judged.gaps->text() : ""));
  }
  if (judged.cases.empty() && !judged.builds.empty() && judged.activity != activity::run &&
      judged.activity != activity::gate) {
    return {};
  }
  if (!any_side(judged, [](const side_result& side) { return side.status != side_status::skipped; })) {
    return unproven("no case ran");
  }
  // One shard may well hold only new cases. The whole run is judged when its shards are merged.
  const bool may_compare_nothing = judged.waivers.added || (judged.is_one_shard() && judged.activity == activity::gate);
  const auto had_counterpart = [](const side_result& side) {
    return side.paired || side.stored || side.status > side_status::skipped || !side.baseline_fault.empty();
  };
  if (compares_times(judged) && !may_compare_nothing && !any_side(judged, had_counterpart)) {
    return unproven("no side had a counterpart to be compared with");
  }
  return {};
}

problem_found judge_difference(const result& judged, const build_difference& builds) {
  if (!builds.uncovered.empty()) {
    return unproven(fmt::format(
        "{} and {} were both built from uncommitted changes in another repository, which --old does not cover ({}); "
        "commit them there, or gate that repository",
        builds.old_build, builds.new_build, join(builds.uncovered, ", ")));
  }
  if (builds.stood_in && builds.same_code && judged.activity == activity::gate && !judged.waivers.added) {
    return unproven(fmt::format(
        "{} and {} are the same code, since the working tree's workload stood in for one that a revision lacks; "
        "give --allow-new if this change first adds the benchmark",
        builds.old_build, builds.new_build));
  }
  return {};
}
}  // namespace

bool is_gated(const result& judged) {
  return judged.activity != activity::run && judged.activity != activity::merge && judged.activity != activity::tune;
}

bool is_dropped(const result& judged, const side_result& side) {
  return judged.activity == activity::tune && side.status != side_status::ok;
}

bool is_graver(exit_code first, exit_code second) {
  using enum exit_code;
  constexpr std::array order{bad_input, wrong, not_measured, regression, undecided, fine};
  return std::ranges::find(order, first) < std::ranges::find(order, second);
}

bool is_fixed(const case_result& owner, const side_result& side) {
  if (side.status != side_status::wrong || side.role != side_role::old_side) { return false; }
  const auto meets_it = [&](const side_result& other) { return other.against == side.label; };
  const auto is_right = [&](const side_result& other) {
    return !meets_it(other) || (other.status == side_status::ok && !other.unchecked);
  };
  return std::ranges::any_of(owner.sides, meets_it) && std::ranges::all_of(owner.sides, is_right);
}

problem_found judge_side(const result& judged, const case_result& owner, const side_result& side) {
  problem_found found = judge_unnamed(judged, owner, side);
  if (found.code != exit_code::fine) { found.text = side.label + " " + found.text; }
  return found;
}

problem_found judge_side(const result& judged, const case_result& owner, const side_result& side,
                         const case_titles& titles) {
  problem_found found = judge_side(judged, owner, side);
  if (found.code != exit_code::fine) { found.text = titles.of(owner.id) + ": " + found.text; }
  return found;
}

outcome judge(const result& judged) {
  std::vector<problem_found> problems;
  const auto add = [&](problem_found found) {
    if (found.code != exit_code::fine) { problems.push_back(std::move(found)); }
  };
  add(judge_extent(judged));
  for (const auto& builds : judged.differences) { add(judge_difference(judged, builds)); }
  if (judged.activity == activity::tune) { std::ranges::for_each(judge_choices(judged), add); }
  const case_titles titles(judged);
  for (const auto& owner : judged.cases) {
    if (owner.sides.empty()) { add(unproven(titles.of(owner.id) + " has no sides")); }
    for (const auto& side : owner.sides) { add(judge_side(judged, owner, side, titles)); }
  }
  for (const auto& unit : judged.builds) {
    for (const auto& side : unit.sides) {
      if (!is_gated(judged)) { continue; }
      for (const auto& limit : side.limits_exceeded) {
        add({exit_code::regression, fmt::format("build of {}: {}: {}", unit.name, side.label, limit)});
      }
    }
  }
  std::ranges::stable_sort(problems, is_graver, &problem_found::code);
  const exit_code code = problems.empty() ? exit_code::fine : problems.front().code;
  return {code, std::move(problems)};
}

}  // namespace kduel
