// What the main table does not show: means over the sweep, cliffs, and the reasons behind its rows.
#include <kduel/report/document.hpp>

#include <kduel/report/wording.hpp>

#include <algorithm>
#include <cmath>

namespace kduel::report {

namespace {
constexpr std::size_t most_cases_named = 5;

/// Keeps keys in the order in which they were first used.
template <class Key, class Entry>
class in_order {
 public:
  Entry& operator[](const Key& key) {
    const auto [found, is_new] = places_.try_emplace(key, entries.size());
    if (is_new) { entries.emplace_back(key, Entry{}); }
    return entries[found->second].second;
  }

  std::vector<std::pair<Key, Entry>> entries;

 private:
  std::map<Key, std::size_t> places_;
};

/// A side's compile time, and the range in which another compile might well fall.
struct compile_time {
  double seconds = 0;
  interval likely_s{0, 0};

  void add(const side_build& side) {
    // One compile on a busy machine can be off by a third. Repeats show their own spread, or most of it.
    const double doubt = side.compile_interval_s ? 1.025 : 1.4;
    const interval seen = side.compile_interval_s.value_or(interval{side.compile_s, side.compile_s});
    seconds += side.compile_s;
    likely_s = {likely_s.low + seen.low / doubt, likely_s.high + seen.high * doubt};
  }
};

/// Of one side against another.
struct totals {
  std::vector<double> speedups;
  compile_time old_compile;
  compile_time new_compile;
};

std::optional<double> geometric_mean(const std::vector<double>& values) {
  if (values.empty()) { return std::nullopt; }
  double sum = 0;
  for (const double one : values) { sum += std::log(one); }
  return ratio_of(std::exp(sum / static_cast<double>(values.size())), 1);
}

table_row overall_row(std::string_view label, std::string_view against, const totals& sum) {
  const auto mean = geometric_mean(sum.speedups);
  strings words;
  if (const auto pace = ratio_of(sum.old_compile.seconds, sum.new_compile.seconds)) {
    const interval before = sum.old_compile.likely_s;
    const interval after = sum.new_compile.likely_s;
    const bool is_clear = after.high < before.low || after.low > before.high;
    words.push_back(is_clear ? "compiles " + pace_text(*pace) : "shows no clear change in compile time");
  }
  if (mean) { words.push_back("runs " + pace_text(*mean)); }
  return {{{fmt::format("{} vs {}", label, against)},
           {mean ? std::to_string(sum.speedups.size()) : no_figure},
           {figure_text(mean, 4, "x")},
           {mean ? figure_text(std::ranges::min(sum.speedups), 4, "x") : no_figure},
           {join(words, ", ")}}};
}
}  // namespace

section overall_section(const result& reported, const std::vector<group>& groups) {
  in_order<std::pair<std::string_view, std::string_view>, totals> pairs;
  for_each_row(groups, [&](const row& one) {
    if (const auto speedup = one.speedup()) { pairs[{one.side->label, one.against()}].speedups.push_back(*speedup); }
  });
  for (const auto& unit : reported.builds) {
    for (const auto& side : unit.sides) {
      const side_build* old_side = opponent_of(unit, side);
      if (old_side == nullptr || !ratio_of(old_side->compile_s, side.compile_s)) { continue; }
      totals& sum = pairs[{side.label, side.against}];
      sum.old_compile.add(*old_side);
      sum.new_compile.add(side);
    }
  }
  section table{"Overall",
                {{"sides", column_kind::key}, {"cases"}, {"geomean"}, {"worst"}, {"the new side", column_kind::prose}}};
  for (const auto& [labels, sum] : pairs.entries) {
    table.rows.push_back(overall_row(labels.first, labels.second, sum));
  }
  table.drop_empty_columns();
  return table;
}

section cliff_section(const result& reported, const std::vector<group>& groups) {
  const std::vector<case_result>& cases = reported.cases;
  std::vector<const group*> group_of(cases.size());
  for (const auto& one : groups) {
    for (const auto& member : one.members) { group_of[member.index] = &one; }
  }
  std::vector<cliff> cliffs = find_cliffs(cases);
  std::ranges::stable_sort(cliffs, std::greater{}, &cliff::exact);
  section table{"Cliffs: where time per byte jumps",
                {{"side", column_kind::key},
                 {"between", column_kind::key},
                 {"jump"},
                 {"", column_kind::word},
                 {"in", column_kind::prose}}};
  for (const auto& found : cliffs) {
    if (!std::isfinite(found.factor)) { continue; }
    case_id rest = cases[found.after].id;
    const strings& varying = group_of[found.after]->axes;
    std::erase_if(rest.axes,
                  [&](const auto& axis) { return axis.first == found.axis || !contains(varying, axis.first); });
    const tone stress = found.exact ? tone::doubtful : tone::normal;
    table.rows.push_back({{{found.label},
                           {found.axis + " " + cliff_span(cases, found), stress},
                           {figure_text(found.factor, 3, "x"), stress},
                           {found.exact ? "exact" : "", stress},
                           {rest.title(), tone::quiet}},
                          0,
                          found.after});
  }
  table.drop_empty_columns();
  return table;
}

section remark_section(const result& reported, const std::vector<group>& groups) {
  in_order<std::pair<std::string, tone>, std::vector<const case_result*>> remarks;
  for_each_row(groups, [&](const row& one) {
    for (auto& remark : remarks_on(one)) {
      auto& owners = remarks[{std::move(remark.text), remark.tone}];
      if (owners.empty() || owners.back() != one.owner) { owners.push_back(one.owner); }
    }
  });
  section list{.title = "Remarks"};
  const case_titles titles(reported);
  for (const auto& [remark, owners] : remarks.entries) {
    strings names;
    for (const case_result* owner : owners) { names.push_back(titles.of(owner->id)); }
    list.lines.push_back({list_text(std::move(names), most_cases_named) + ": " + remark.first, remark.second});
  }
  return list;
}

}  // namespace kduel::report
