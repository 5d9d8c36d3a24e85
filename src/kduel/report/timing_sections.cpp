// The main table, and the notes that sides left.
#include <kduel/report/document.hpp>

#include <kduel/report/breakdown.hpp>
#include <kduel/report/wording.hpp>

#include <algorithm>
#include <set>
#include <utility>

namespace kduel::report {

namespace {
std::string share_text(std::optional<double> share) {
  return share && *share < 1e4 ? fmt::format("{:.{}f}%", 100 * *share, *share < 0.0995 ? 1 : 0) : no_figure;
}

void add_axis_columns(section& table, const group& one) {
  for (const auto& axis : one.axes) { table.columns.push_back({axis, column_kind::key}); }
}

table_row& add_row(section& table, const group::member& member) {
  table_row& added = table.rows.emplace_back();
  added.cells.reserve(table.columns.size());
  for (const auto& given : member.position) { added.cells.push_back({to_string(given)}); }
  added.case_index = member.index;
  return added;
}

/// The columns after the verdict.
void add_rates(std::vector<phrase>& cells, const row& shown) {
  const case_result& owner = *shown.owner;
  cells.push_back({figure_text(ratio_of(shown.flops_per_s(), 1e12), 3)});
  cells.push_back({figure_text(ratio_of(shown.bytes_per_s(), 1e9), 3)});
  // The floor only moves bytes, so for a kernel that is bound by arithmetic a small share of it would read as a fault.
  cells.push_back({share_text(owner.flops > 0 ? std::nullopt : shown.share_of_floor())});
  cells.push_back({share_text(shown.side->tolerance_used)});
  const bool clock_fell = owner.throttled && owner.sm_clock_mhz;
  cells.push_back({clock_fell ? figure_text(owner.sm_clock_mhz->low, 1) : no_figure, tone::doubtful});
}

section times_table(const group& one) {
  std::set<std::string_view> labels;
  std::set<std::string_view> opponents;
  for (const auto& member : one.members) {
    for (const auto& shown : member.rows) {
      if (shown.implied) { continue; }
      labels.insert(shown.side->label);
      if (!shown.against().empty() && (shown.compared != nullptr || shown.old_s())) {
        opponents.insert(shown.against());
      }
    }
  }
  section table;
  add_axis_columns(table, one);
  std::string sides(labels.size() == 1 ? *labels.begin() : opponents.size() == 1 ? "each side" : "");
  if (opponents.size() == 1) { sides += fmt::format(" vs {}", *opponents.begin()); }
  table.title = one.heading + (sides.empty() || one.heading.empty() ? "" : ": ") + sides;
  const bool names_sides = labels.size() > 1 || opponents.size() > 1;
  if (names_sides) { table.columns.push_back({"side", column_kind::key}); }
  for (const char* name : {"old", opponents.empty() ? "time" : "new", "speedup", "interval"}) {
    table.columns.push_back({name});
  }
  table.columns.insert(table.columns.end(),
                       {{"verdict", column_kind::word}, {"TFLOP/s"}, {"GB/s"}, {"floor"}, {"tolerance"}, {"MHz"}});
  table.columns.push_back({"slower in", column_kind::prose, true});

  for (const auto& member : one.members) {
    for (const auto& shown : member.rows) {
      if (shown.implied) { continue; }
      table_row& added = add_row(table, member);
      added.priority = shown.badness();
      added.concern = shown.concern();
      auto& cells = added.cells;
      if (names_sides) { cells.push_back({opponents.size() > 1 ? shown.pairing() : shown.side->label}); }
      cells.push_back({time_text(shown.old_s())});
      cells.push_back({time_text(shown.new_s())});
      cells.push_back({figure_text(shown.speedup(), 4, "x"), shown.tone()});
      cells.push_back(
          {interval_text(shown.compared != nullptr ? shown.compared->speedup_interval : std::nullopt), tone::quiet});
      cells.push_back({std::string(shown.state()), shown.tone()});
      add_rates(cells, shown);
      const bool is_slower = shown.compared != nullptr && shown.compared->verdict == verdict::slower;
      cells.push_back({is_slower ? culprits_text(breakdown_of(shown)) : ""});
    }
  }
  table.drop_empty_columns();
  return table;
}

/// A note that never changes is said once, and any other only where it changes.
section notes_table(const group& one) {
  std::map<std::string_view, std::vector<std::pair<const group::member*, const named_values*>>> by_label;
  for (const auto& member : one.members) {
    const side_result* last = nullptr;
    for (const auto& listed : member.rows) {
      if (std::exchange(last, listed.side) != listed.side &&
          (listed.side->status == side_status::ok || !last->notes.empty())) {
        by_label[last->label].emplace_back(&member, &last->notes);
      }
    }
  }
  section table;
  table.title = one.heading.empty() ? "Notes" : "Notes on " + one.heading;
  table.columns.push_back({"side", column_kind::key});
  add_axis_columns(table, one);
  table.columns.push_back({"notes, where they change", column_kind::prose});
  for (const auto& [label, uses] : by_label) {
    named_values constant = *uses.front().second;
    for (const auto& use : uses) {
      const std::set noted(use.second->begin(), use.second->end());
      std::erase_if(constant, [&](const auto& note) { return !noted.contains(note); });
    }
    const std::map constant_by_name(constant.begin(), constant.end());
    if (!constant.empty()) { table.lines.push_back({fmt::format("{}: {}", label, to_string(constant))}); }
    named_values last;
    for (const auto& [member, notes] : uses) {
      named_values varying = *notes;
      std::erase_if(varying, [&](const auto& note) { return constant_by_name.contains(note.first); });
      if (varying == last) { continue; }
      auto& cells = add_row(table, *member).cells;
      cells.insert(cells.begin(), {std::string(label)});
      cells.push_back({varying.empty() ? "none" : to_string(varying)});
      last = std::move(varying);
    }
  }
  return table;
}
}  // namespace

sections timing_sections(const std::vector<group>& groups) {
  sections tables;
  for (const auto& one : groups) { tables.push_back(times_table(one)); }
  return tables;
}

sections note_sections(const std::vector<group>& groups) {
  sections tables;
  for (const auto& one : groups) { tables.push_back(notes_table(one)); }
  return tables;
}

}  // namespace kduel::report
