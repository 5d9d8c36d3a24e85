// Where a result comes from, and how far it can be trusted.
#include <kduel/report/document.hpp>

#include <kduel/report/wording.hpp>
#include <kduel/stats/stored.hpp>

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

void add_checks(section& list, const std::vector<case_result>& cases) {
  const auto checked_by = [&](oracle kind) {
    return static_cast<std::size_t>(std::ranges::count_if(cases, [&](const case_result& one) {
      const auto ran = [](const side_result& side) {
        return side.status == side_status::ok || side.status == side_status::wrong;
      };
      return one.oracle == kind && std::ranges::any_of(one.sides, ran);
    }));
  };
  const auto say = [&](oracle kind, std::string_view words, tone stress) {
    if (const std::size_t count = checked_by(kind); count > 0) {
      list.lines.push_back({fmt::format("Outputs of {}: {}", count_text(count, "case"), words), stress});
    }
  };
  say(oracle::reference, "checked against the workload's reference", tone::normal);
  say(oracle::old_side, "checked against the old side; with no reference, it is the oracle", tone::doubtful);
  say(oracle::none, "not checked by kduel", tone::doubtful);
}

void add_methods(section& list, const std::vector<group>& groups) {
  std::set<double> thresholds;
  std::map<method, std::size_t> methods;
  for_each_row(groups, [&](const row& one) {
    if (one.compared == nullptr) { return; }
    thresholds.insert(one.compared->threshold);
    ++methods[one.compared->method];
  });
  strings percents;
  for (const double threshold : thresholds) {
    percents.push_back(fmt::format("{:.3g}%", 100 * std::clamp(threshold, 0.0, 1e6)));
  }
  add_line(list, "Threshold", {list_text(percents, most_items)});
  if (const std::size_t count = methods[method::runs]; count > 0) {
    list.lines.push_back({count_text(count, "verdict") + " by the spread of the baseline's runs"});
  }
  if (const std::size_t count = methods[method::threshold]; count > 0) {
    list.lines.push_back(
        {fmt::format("{} by threshold alone, with {:.0f}% allowed on top: the baseline has fewer than {} runs",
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
  strings chosen;
  for (const auto& [axis, values] : reported.selection) {
    strings texts;
    for (const auto& given : values) { texts.push_back(to_string(given)); }
    chosen.push_back(axis + "=" + list_text(texts, most_items));
  }
  add_line(list, "Selected", {join(chosen, "; ")});
}
}  // namespace

section about_section(const result& reported, const std::vector<group>& groups) {
  const environment& place = reported.environment;
  section list{.title = "Set-up"};
  add_line(list, "Hardware",
           {place.gpu, named("SM clock", clock_text(reported.cases)), named("driver", place.driver), place.cpu});
  add_line(list, "Made with", {place.tool, place.compiler, named("commit", place.commit), place.date});
  add_checks(list, reported.cases);
  add_methods(list, groups);
  add_scope(list, reported);
  for (const auto& difference : reported.differences) {
    const strings& files = difference.files;
    const std::string pair = fmt::format("between {} and {}", difference.old_build, difference.new_build);
    list.lines.push_back(
        files.empty() ? phrase{"No compiled file differs " + pair, tone::doubtful}
                      : phrase{fmt::format("Compiled files that differ {}: {}", pair, list_text(files, most_items))});
  }
  for (const auto& notice : reported.notices) { list.lines.push_back({notice, tone::doubtful}); }
  return list;
}

}  // namespace kduel::report
