// The main table, and the notes that sides left.
#include <kduel/report/document.hpp>

#include <kduel/report/wording.hpp>

#include <algorithm>
#include <set>

namespace kduel::report {

namespace {
std::string interval_text(const row& one) {
  if (one.compared == nullptr || !one.compared->speedup_interval) { return no_figure; }
  const auto [low, high] = *one.compared->speedup_interval;
  return figure_text(low, 4) + "-" + figure_text(high, 4);
}

std::string share_text(std::optional<double> share) {
  return share && *share < 1e4 ? fmt::format("{:.{}f}%", 100 * *share, *share < 0.0995 ? 1 : 0) : no_figure;
}

section keyed_by_axes(const group& one) {
  section table;
  for (const auto& axis : one.axes) { table.columns.push_back({axis, column_kind::key}); }
  return table;
}

table_row& add_row(section& table, const group::member& member) {
  table_row& added = table.rows.emplace_back();
  added.cells.reserve(table.columns.size());
  for (const auto& given : member.position) { added.cells.push_back({to_string(given)}); }
  added.case_index = member.index;
  return added;
}

section times_table(const group& one) {
  std::set<std::string_view> labels;
  std::set<std::string_view> opponents;
  for (const auto& member : one.members) {
    for (const auto& shown : member.rows) {
      if (shown.implied) { continue; }
      labels.insert(shown.side->label);
      if (!shown.against().empty()) { opponents.insert(shown.against()); }
    }
  }
  section table = keyed_by_axes(one);
  std::string sides = labels.size() == 1 ? std::string(*labels.begin()) : "";
  if (opponents.size() == 1) { sides += fmt::format(" vs {}", *opponents.begin()); }
  table.title = one.heading + (sides.empty() || one.heading.empty() ? "" : ": ") + std::string(trim(sides));
  const bool names_sides = labels.size() > 1 || opponents.size() > 1;
  if (names_sides) { table.columns.push_back({"side", column_kind::key}); }
  for (const char* name : {"old", opponents.empty() ? "time" : "new", "speedup", "interval"}) {
    table.columns.push_back({name});
  }
  table.columns.insert(table.columns.end(), {{"verdict", column_kind::word}, {"GB/s"}, {"floor"}});

  for (const auto& member : one.members) {
    for (const auto& shown : member.rows) {
      if (shown.implied) { continue; }
      table_row& added = add_row(table, member);
      added.badness = shown.badness();
      auto& cells = added.cells;
      if (names_sides) { cells.push_back({opponents.size() > 1 ? shown.pairing() : shown.side->label}); }
      cells.push_back({time_text(shown.old_s())});
      cells.push_back({time_text(shown.new_s())});
      cells.push_back({figure_text(shown.speedup(), 4, "x"), shown.tone()});
      cells.push_back({interval_text(shown), tone::quiet});
      cells.push_back({std::string(shown.state()), shown.tone()});
      cells.push_back({figure_text(ratio_of(shown.bytes_per_s(), 1e9), 3)});
      cells.push_back({share_text(shown.share_of_floor())});
    }
  }
  table.drop_empty_columns();
  return table;
}
}  // namespace

void section::drop_empty_columns() {
  for (std::size_t at = columns.size(); at-- > 0;) {
    const auto filled = [&](const table_row& one) {
      return !one.cells[at].text.empty() && one.cells[at].text != no_figure;
    };
    if (columns[at].kind == column_kind::key || std::ranges::any_of(rows, filled)) { continue; }
    columns.erase(columns.begin() + at);
    for (auto& one : rows) { one.cells.erase(one.cells.begin() + at); }
  }
}

sections timing_sections(const std::vector<group>& groups) {
  sections tables;
  for (const auto& one : groups) { tables.push_back(times_table(one)); }
  return tables;
}

}  // namespace kduel::report
