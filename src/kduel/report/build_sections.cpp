// Tables of what each side cost to compile.
#include <kduel/report/document.hpp>

#include <kduel/report/wording.hpp>

#include <algorithm>
#include <set>
#include <span>
#include <utility>

namespace kduel::report {

namespace {
/// Units with the same sides, which can share a table with one column a side.
using unit_run = std::span<const build_unit>;

/// One amount a side.
using amounts = std::vector<double>;

bool share_a_table(const build_unit& first, const build_unit& second) {
  const auto alike = [](const side_build& a, const side_build& b) {
    return a.label == b.label && a.against == b.against;
  };
  return first.workload == second.workload && first.arch == second.arch &&
         std::ranges::equal(first.sides, second.sides, alike);
}

std::string seconds_text(double seconds) { return figure_text(seconds, 3, " s"); }

section by_side(std::string_view topic, const char* key, const build_unit& model) {
  const std::string where(trim(model.workload + " " + model.arch));
  section table{fmt::format("{}{}{}", topic, where.empty() ? "" : ": ", where), {{key, column_kind::key}}};
  for (const auto& side : model.sides) { table.columns.push_back({side.label}); }
  return table;
}

template <class Speller>
void add_amounts(section& table, std::string name, const build_unit& model, const amounts& figures, Speller spell) {
  auto& cells = table.rows.emplace_back(table_row{.priority = 2}).cells;
  cells.push_back({std::move(name)});
  for (std::size_t at = 0; at < figures.size(); ++at) {
    std::string text = figures[at] > 0 ? spell(figures[at]) : no_figure;
    if (const side_build* old_side = opponent_of(model, model.sides[at])) {
      const auto ratio = ratio_of(figures[old_side - model.sides.data()], figures[at]);
      if (ratio) { text += fmt::format(" ({})", figure_text(ratio, 3, "x")); }
    }
    cells.push_back({std::move(text)});
  }
}

template <class Amount, class Speller>
section amounts_table(std::string_view topic, unit_run units, Amount side_build::* amount, Speller spell) {
  section table = by_side(topic, "unit", units.front());
  amounts total(units.front().sides.size());
  for (const auto& unit : units) {
    amounts figures;
    for (const auto& side : unit.sides) {
      total[figures.size()] += static_cast<double>(side.*amount);
      figures.push_back(static_cast<double>(side.*amount));
    }
    add_amounts(table, unit.name, unit, figures, spell);
  }
  if (units.size() > 1) { add_amounts(table, "total", units.front(), total, spell); }
  return table;
}

section phases_table(unit_run units) {
  const std::size_t side_count = units.front().sides.size();
  std::map<std::string, amounts> phases;
  for (const auto& unit : units) {
    for (std::size_t at = 0; at < side_count; ++at) {
      for (const auto& [name, seconds] : unit.sides[at].phases_s) {
        phases.try_emplace(name, side_count).first->second[at] += seconds;
      }
    }
  }
  section table = by_side("Compile phases", "phase", units.front());
  for (const auto& [name, figures] : phases) { add_amounts(table, name, units.front(), figures, seconds_text); }
  return table;
}

table_row facts_row(const build_unit& unit, const side_build& side) {
  const auto of_kernels = [&](std::int64_t amount, tone stress = tone::normal) {
    return phrase{side.kernels.empty() ? no_figure : std::to_string(amount), stress};
  };
  const auto& range = side.compile_interval_s;
  return {{{unit.name},
           {side.label},
           {range ? figure_text(range->low, 3, "-") + seconds_text(range->high) : no_figure},
           {side.peak_memory_bytes > 0 ? bytes_text(static_cast<double>(side.peak_memory_bytes)) : no_figure},
           of_kernels(side.registers()),
           of_kernels(most_of(side, &kernel_facts::shared_bytes)),
           of_kernels(most_of(side, &kernel_facts::stack_bytes)),
           of_kernels(side.spill_bytes(), side.spill_bytes() > 0 ? tone::doubtful : tone::normal),
           {!side.identical_code   ? ""
            : *side.identical_code ? "identical"
                                   : "differs"}},
          side.limits_exceeded.empty() ? 1.0 : 1.5};
}

/// Only a side that is compared with nothing has remarks on its code as such. They hold for all that have that code.
const side_build* first_with_same_code(const build_unit& unit, const side_build& side) {
  const side_build* first = &side;
  for (const side_build* older = opponent_of(unit, side);
       older != nullptr && older < first && first->identical_code == true; older = opponent_of(unit, *first)) {
    first = older;
  }
  return first->against.empty() ? first : nullptr;
}

/// Each remark once, with all the sides that it holds for.
void add_remarks(section& table, const build_unit& unit) {
  std::map<std::string, strings> labels_by_remark;
  for (const auto& side : unit.sides) {
    std::set remarks(side.remarks.begin(), side.remarks.end());
    if (const side_build* first = first_with_same_code(unit, side)) {
      remarks.insert(first->remarks.begin(), first->remarks.end());
    }
    for (const auto& remark : remarks) { labels_by_remark[remark].push_back(side.label); }
  }
  for (const auto& [remark, labels] : labels_by_remark) {
    table.lines.push_back({fmt::format("{}: {}: {}", unit.name, join(labels, ", "), remark), tone::doubtful});
  }
}

section facts_table(const std::vector<build_unit>& units) {
  section table{"Build facts (the most registers, shared bytes and stack bytes of any kernel; all bytes spilled)",
                {{"unit", column_kind::key},
                 {"side", column_kind::key},
                 {"compile"},
                 {"memory"},
                 {"regs"},
                 {"shared"},
                 {"stack"},
                 {"spills"},
                 {"machine code", column_kind::word}}};
  for (const auto& unit : units) {
    for (const auto& side : unit.sides) {
      table.rows.push_back(facts_row(unit, side));
      const std::string who = fmt::format("{}: {}: ", unit.name, side.label);
      for (const auto& limit : side.limits_exceeded) { table.lines.push_back({who + limit, tone::bad}); }
    }
    add_remarks(table, unit);
  }
  table.drop_empty_columns();
  if (table.columns.size() == 2) { table.rows.clear(); }
  return table;
}
}  // namespace

sections build_sections(const std::vector<build_unit>& units) {
  sections tables;
  for (auto first = units.begin(); first != units.end();) {
    const auto last = std::find_if(first, units.end(), [&](const auto& unit) { return !share_a_table(*first, unit); });
    const unit_run run(std::exchange(first, last), last);
    if (run.front().sides.empty()) { continue; }
    tables.push_back(amounts_table("Compile time (old / new)", run, &side_build::compile_s, seconds_text));
    tables.push_back(phases_table(run));
    tables.push_back(amounts_table("Code size (old / new)", run, &side_build::code_bytes, bytes_text));
  }
  tables.push_back(facts_table(units));
  return tables;
}

}  // namespace kduel::report
