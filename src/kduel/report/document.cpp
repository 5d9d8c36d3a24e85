#include <kduel/report/document.hpp>

#include <kduel/report/breakdown.hpp>
#include <kduel/report/wording.hpp>

#include <algorithm>

namespace kduel::report {

namespace {
std::string_view outcome_words(const result& reported, exit_code code) {
  switch (code) {
    case exit_code::fine: return is_gated(reported) ? "PASS" : "OK";
    case exit_code::regression: return "FAIL, regression";
    case exit_code::bad_input: return "FAIL, bad input";
    case exit_code::wrong: return "FAIL, wrong result";
    case exit_code::not_measured: return reported.complete ? "FAIL, not measured" : "FAIL, incomplete";
    case exit_code::undecided: return "FAIL, undecided";
  }
  return "";
}

/// "FAIL, regression: 1 slower, 8 faster in 9 cases"
phrase verdict_of(const result& reported, const std::vector<group>& groups, exit_code code) {
  struct tally {
    std::string_view state;
    double badness = 0;
    std::size_t count = 0;
  };
  std::vector<tally> tallies;
  bool amiss = false;
  for_each_row(groups, [&](const row& one) {
    if (one.implied) { return; }
    const std::string_view state = one.is_excused() ? "wrong before the change" : one.state();
    auto found = std::ranges::find(tallies, state, &tally::state);
    if (found == tallies.end()) { found = tallies.insert(found, {state, one.badness()}); }
    ++found->count;
    amiss = amiss || one.tone() == tone::bad;
  });
  std::ranges::stable_sort(tallies, std::greater{}, &tally::badness);
  strings counts;
  for (const auto& one : tallies) {
    counts.push_back(fmt::format("{} {}", one.count, one.state == "ok" ? name_of(reported.depth) : one.state));
  }

  strings parts;
  if (!counts.empty()) { parts.push_back(join(counts, ", ") + " in " + count_text(reported.cases.size(), "case")); }
  std::size_t limits = 0;
  for (const auto& unit : reported.builds) {
    for (const auto& side : unit.sides) { limits += side.limits_exceeded.size(); }
  }
  if (!reported.builds.empty()) { parts.push_back(count_text(reported.builds.size(), "unit") + " built"); }
  if (limits > 0) { parts.push_back(count_text(limits, "build limit") + " exceeded"); }
  const bool same_code =
      !reported.differences.empty() && std::ranges::all_of(reported.differences, &build_difference::same_code);
  if (same_code) {
    parts.emplace_back(reported.environment.compiler.starts_with("Python")
                           ? "the two sides have the same source files"
                           : "the two builds are the same machine code");
  }
  if (parts.empty()) { parts.emplace_back("nothing was measured"); }
  const tone passing = amiss || limits > 0 ? tone::doubtful : tone::good;
  return {fmt::format("{}: {}", outcome_words(reported, code), join(parts, "; ")),
          code == exit_code::fine ? passing : tone::bad};
}

void keep(sections& target, section part) {
  if (!part.rows.empty() || !part.lines.empty()) { target.push_back(std::move(part)); }
}
}  // namespace

void section::drop_column(std::size_t at) {
  columns.erase(columns.begin() + at);
  for (auto& one : rows) { one.cells.erase(one.cells.begin() + at); }
}

void section::drop_empty_columns() {
  for (std::size_t at = columns.size(); at-- > 0;) {
    const auto filled = [&](const table_row& one) {
      return !one.cells[at].text.empty() && one.cells[at].text != no_figure;
    };
    if (columns[at].kind != column_kind::key && std::ranges::none_of(rows, filled)) { drop_column(at); }
  }
}

document document_of(const result& reported, const std::vector<group>& groups, detail_limits limits) {
  outcome judged = judge(reported);
  section problems{.title = count_text(judged.problems.size(), "problem")};
  for (auto& found : judged.problems) { problems.lines.push_back({std::move(found.text), tone::bad}); }

  document whole{.verdict = verdict_of(reported, groups, judged.code)};
  for (auto& part : timing_sections(groups)) { keep(whole.timings, std::move(part)); }
  keep(whole.overall, overall_section(reported, groups));
  keep(whole.overall, best_section(reported));
  keep(whole.problems, std::move(problems));
  keep(whole.findings, remark_section(reported, groups));
  for (auto& part : breakdown_sections(reported, groups, limits.breakdowns, limits.explains_gains)) {
    keep(whole.findings, std::move(part));
  }
  if (reported.activity != activity::tune) { keep(whole.findings, cliff_section(reported, groups)); }
  for (auto& part : note_sections(groups)) { keep(whole.findings, std::move(part)); }
  for (auto& part : build_sections(reported.builds)) { keep(whole.builds, std::move(part)); }
  for (const auto& unit : reported.builds) {
    keep(whole.builds, kernel_section(unit, limits.kernel_rows / reported.builds.size()));
  }
  keep(whole.about, about_section(reported, groups));
  return whole;
}

}  // namespace kduel::report
