// Where a result comes from, and how far it can be trusted.
#include <kduel/report/document.hpp>

#include <kduel/report/wording.hpp>

#include <algorithm>
#include <set>

namespace kduel::report {

namespace {
constexpr std::size_t most_items = 12;

/// Leaves out the parts that are empty, and the line if all are.
void add_line(section& list, std::string_view topic, strings parts) {
  std::erase(parts, "");
  if (!parts.empty()) { list.lines.push_back({fmt::format("{}: {}", topic, join(parts, ", "))}); }
}

std::string named(std::string_view name, const std::string& text) {
  return text.empty() ? "" : fmt::format("{} {}", name, text);
}

std::string clock_text(const std::vector<case_result>& cases) {
  std::set<double> rates;
  for (const auto& one : cases) {
    if (one.sm_clock_mhz) { rates.insert({one.sm_clock_mhz->low, one.sm_clock_mhz->high}); }
  }
  if (rates.empty()) { return ""; }
  const std::string highest = figure_text(*rates.rbegin(), 1, " MHz");
  return rates.size() == 1 ? highest : figure_text(*rates.begin(), 1, " to ") + highest;
}

phrase check_of(const case_result& one) {
  if (std::ranges::any_of(one.sides, &side_result::unchecked)) {
    return {"unchecked; there is no reference, and no other side to give the answer", tone::doubtful};
  }
  switch (one.oracle) {
    case oracle::reference: return {"checked against the workload's reference"};
    case oracle::old_side: return {"checked against the old side; with no reference, it is the oracle", tone::doubtful};
    case oracle::baseline: return {"checked against the digests in the baseline", tone::doubtful};
    case oracle::none: break;
  }
  return {"not checked by kduel", tone::doubtful};
}

void add_checks(section& list, const std::vector<case_result>& cases) {
  const auto ran = [](const side_result& side) {
    return side.status == side_status::ok || side.status == side_status::wrong;
  };
  std::map<std::pair<tone, std::string>, std::size_t> checks;
  std::set<std::size_t> launches;
  for (const auto& one : cases) {
    if (std::ranges::none_of(one.sides, ran)) { continue; }
    const phrase check = check_of(one);
    ++checks[{check.tone, check.text}];
    for (const auto& side : one.sides) {
      if (side.status == side_status::ok && !side.unchecked && !one.launches_uncounted) {
        launches.insert(side.checked_launches);
      }
    }
  }
  for (const auto& [check, count] : checks) {
    list.lines.push_back({fmt::format("Outputs of {}: {}", count_text(count, "case"), check.second), check.first});
  }
  if (launches.empty() || *launches.rbegin() == 0) { return; }
  const std::string from = launches.size() == 1 ? "" : fmt::format("{} to ", *launches.begin());
  list.lines.push_back({fmt::format("Launches checked: {}{} a side", from, *launches.rbegin())});
}

/// Only kduel samples, so a case with no sampling time came from another tool, or was not timed.
void add_timers(section& list, const result& reported) {
  constexpr std::array meanings{"CUDA events around each launch", "the host's clock, from the call to the end",
                                "the GPU's own record of when its work started and ended"};
  std::set<timer_mode> timers;
  for (const auto& one : reported.cases) {
    if (one.sampling_s > 0) { timers.insert(one.id.timing.timer); }
  }
  if (!timers.empty() && reported.environment.gpu.empty()) {
    list.lines.push_back({"Timer: the host's clock"});
    return;
  }
  for (const timer_mode timer : timers) {
    list.lines.push_back(
        {fmt::format("Timer of GPU work: {} ({})", name_of(timer), meanings[static_cast<std::size_t>(timer)])});
  }
}

void add_methods(section& list, const std::vector<group>& groups) {
  std::map<method, std::size_t> methods;
  std::size_t by_ranks = 0;
  for_each_row(groups, [&](const row& one) {
    if (one.compared == nullptr) { return; }
    ++methods[one.compared->method];
    by_ranks += one.compared->far_apart ? 1 : 0;
  });
  add_line(list, "Threshold", {thresholds_text(groups)});
  if (by_ranks > 0) {
    list.lines.push_back({count_text(by_ranks, "verdict") + " by ranks, since the two sides' times did not overlap"});
  }
  if (const std::size_t count = methods[method::runs]; count > 0) {
    list.lines.push_back({count_text(count, "verdict") + " by the spread of the baseline's runs"});
  }
  if (const std::size_t count = methods[method::threshold]; count > 0) {
    list.lines.push_back({fmt::format("{} by threshold alone, with {:.0f}% more before one is called slower: the "
                                      "baseline has fewer than {} runs",
                                      count_text(count, "verdict"), 100 * between_runs_allowance, runs_for_prediction),
                          tone::doubtful});
  }
}

void add_scope(section& list, const result& reported) {
  if (!reported.complete) { list.lines.push_back({"This result is incomplete: some cases are missing", tone::bad}); }
  if (reported.depth != depth::timed) {
    list.lines.push_back({fmt::format("Sides were {}, not timed", name_of(reported.depth))});
  }
  if (reported.is_one_shard()) {
    list.lines.push_back({fmt::format("Shard {} of {}", reported.runs[0].shard, reported.runs[0].shards)});
  }
  add_line(list, "Allowed without evidence",
           {reported.waivers.removed ? "variants and cases that are gone" : "",
            reported.waivers.added ? "a benchmark that has no old code" : ""});
  strings chosen;
  for (const auto& [axis, values] : reported.selection) {
    strings texts;
    for (const auto& given : values) { texts.push_back(to_string(given)); }
    chosen.push_back(axis + "=" + list_text(texts, most_items));
  }
  add_line(list, "Selected", {join(chosen, "; ")});
  const case_titles titles(reported);
  for (const auto& [workload, axes] : titles.left_out()) {
    add_line(list, "In every case of " + workload, {to_string(axes)});
  }
}
}  // namespace

std::string thresholds_text(const std::vector<group>& groups) {
  std::set<double> thresholds;
  for_each_row(groups, [&](const row& one) {
    if (one.compared != nullptr) { thresholds.insert(one.compared->threshold); }
  });
  strings percents;
  for (const double threshold : thresholds) {
    percents.push_back(fmt::format("{:.3g}%", 100 * std::clamp(threshold, 0.0, 1e6)));
  }
  return list_text(percents, most_items);
}

section about_section(const result& reported, const std::vector<group>& groups) {
  const environment& place = reported.environment;
  section list{.title = "Set-up"};
  add_line(list, "Hardware",
           {place.gpu, named("SM clock", clock_text(reported.cases)), named("driver", place.driver), place.cpu});
  add_line(list, "Made with", {place.tool, place.compiler, named("commit", place.commit), place.date});
  add_checks(list, reported.cases);
  add_timers(list, reported);
  add_methods(list, groups);
  add_scope(list, reported);
  for (const auto& difference : reported.differences) {
    const strings& files = difference.files;
    const std::string pair = fmt::format("between {} and {}", difference.old_build, difference.new_build);
    list.lines.push_back(
        files.empty() ? phrase{"No compiled file differs " + pair, tone::doubtful}
                      : phrase{fmt::format("Compiled files that differ {}: {}", pair, list_text(files, most_items))});
    if (difference.same_code && !files.empty()) {
      list.lines.push_back({"The machine code does not differ " + pair, tone::doubtful});
    }
  }
  for (const auto& notice : reported.notices) { list.lines.push_back({notice, tone::doubtful}); }
  return list;
}

}  // namespace kduel::report
