#include <kduel/result/outcome.hpp>

#include <algorithm>
#include <set>

namespace kduel {

namespace {
problem_found judge_comparison(const comparison& compared, std::string_view against) {
  if (compared.verdict == verdict::slower) {
    return {exit_code::regression, fmt::format("is {:.1f}% slower than {}", 100 / compared.speedup - 100, against)};
  }
  if (compared.verdict == verdict::undecided && compared.admits_large_slowdown(compared.threshold)) {
    return {exit_code::undecided,
            fmt::format("may be slower than {}{}{}", against, compared.advice.empty() ? "" : ": ", compared.advice)};
  }
  return {};
}

bool is_all_skipped(const case_result& one) {
  return std::ranges::all_of(one.sides, [](const auto& side) { return side.status == side_status::skipped; });
}

problem_found judge_skip(const case_result& owner, const side_result& side) {
  if (is_all_skipped(owner) && owner.oracle == oracle::none) { return {}; }
  if (side.presence == presence::removed) { return {}; }
  return {exit_code::not_measured, "was skipped: " + side.message};
}

problem_found judge_unnamed(const case_result& owner, const side_result& side, bool gated) {
  switch (side.status) {
    case side_status::wrong:
      if (gated && is_fixed(owner, side)) { return {}; }
      return {exit_code::wrong, "is wrong: " + side.message};
    case side_status::error:
    case side_status::timeout: return {exit_code::not_measured, "was not measured: " + side.message};
    case side_status::skipped: return judge_skip(owner, side);
    case side_status::ok: break;
  }
  problem_found worst;
  if (gated && side.paired) { worst = judge_comparison(*side.paired, side.against); }
  if (gated && side.stored) {
    auto stored = judge_comparison(*side.stored, "the baseline");
    if (is_graver(stored.code, worst.code)) { worst = std::move(stored); }
  }
  return worst;
}

/// A result must not pass by having looked at nothing.
std::string what_is_missing(const result& judged) {
  if (!judged.complete) { return "the result is incomplete"; }
  if (judged.cases.empty() && !judged.builds.empty() && judged.activity != activity::run &&
      judged.activity != activity::gate) {
    return {};
  }
  if (std::ranges::all_of(judged.cases, is_all_skipped)) { return "no case ran"; }
  if (!is_gated(judged) || judged.depth != depth::timed) { return {}; }
  std::set<std::string_view> compared;
  std::set<std::string_view> with_removed_sides;
  for (const auto& owner : judged.cases) {
    for (const auto& side : owner.sides) {
      if (side.paired || side.stored || side.status > side_status::skipped) { compared.insert(owner.id.workload); }
      if (side.presence == presence::removed) { with_removed_sides.insert(owner.id.workload); }
    }
  }
  for (const auto workload : with_removed_sides) {
    if (!compared.contains(workload)) {
      return fmt::format("no variant of {} exists on both sides, so none was compared", workload);
    }
  }
  // One shard may well hold only new cases. The whole run is judged when its shards are merged.
  const bool may_compare_nothing = judged.is_one_shard() && judged.activity == activity::gate;
  return compared.empty() && !may_compare_nothing ? "no side had a counterpart to be compared with" : "";
}
}  // namespace

bool is_gated(const result& judged) { return judged.activity != activity::run && judged.activity != activity::merge; }

bool is_graver(exit_code first, exit_code second) {
  using enum exit_code;
  constexpr std::array order{bad_input, wrong, not_measured, regression, undecided, fine};
  return std::ranges::find(order, first) < std::ranges::find(order, second);
}

bool is_fixed(const case_result& owner, const side_result& side) {
  if (side.status != side_status::wrong || side.role != side_role::old_side) { return false; }
  const auto meets_it = [&](const side_result& other) { return other.against == side.label; };
  const auto is_right = [&](const side_result& other) { return !meets_it(other) || other.status == side_status::ok; };
  return std::ranges::any_of(owner.sides, meets_it) && std::ranges::all_of(owner.sides, is_right);
}

problem_found judge_side(const case_result& owner, const side_result& side, bool gated) {
  problem_found found = judge_unnamed(owner, side, gated);
  if (found.code != exit_code::fine) {
    found.text = fmt::format("{}: {} {}", owner.id.title(), side.label, found.text);
  }
  return found;
}

outcome judge(const result& judged) {
  const bool gated = is_gated(judged);
  std::vector<problem_found> problems;
  if (auto missing = what_is_missing(judged); !missing.empty()) {
    problems.push_back({exit_code::not_measured, std::move(missing)});
  }
  for (const auto& owner : judged.cases) {
    for (const auto& side : owner.sides) {
      if (auto found = judge_side(owner, side, gated); found.code != exit_code::fine) {
        problems.push_back(std::move(found));
      }
    }
  }
  for (const auto& unit : judged.builds) {
    for (const auto& side : unit.sides) {
      for (const auto& limit : gated ? side.limits_exceeded : strings{}) {
        problems.push_back({exit_code::regression, fmt::format("build of {}: {}: {}", unit.name, side.label, limit)});
      }
    }
  }
  std::ranges::stable_sort(problems, is_graver, &problem_found::code);
  const exit_code code = problems.empty() ? exit_code::fine : problems.front().code;
  return {code, std::move(problems)};
}

}  // namespace kduel
