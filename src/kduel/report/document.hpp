// What a report says, before any format lays it out. Its text is raw: each format escapes it in its own way.
#pragma once

#include <kduel/report/rows.hpp>

namespace kduel::report {

struct phrase {
  std::string text;
  report::tone tone = tone::normal;
  std::string in_full;  // where `text` is shortened, for a format that has room
};

/// Keys come first and say what a row is about. Prose may be long, and only the last column can be prose.
enum class column_kind { key, figure, word, prose };
constexpr auto names_of(column_kind /*tag*/) { return std::array{"key", "figure", "word", "prose"}; }

struct column {
  std::string name;
  column_kind kind = column_kind::figure;
  bool is_aside = false;  // prose that a terminal puts below its row
};

struct table_row {
  std::vector<phrase> cells;  // one a column
  double priority = 0;        // the greatest come first where a format has to choose
  std::optional<std::size_t> case_index;
  double concern = 0;  // the page starts with the greatest
};

/// A table and then some sentences. Either may be empty.
struct section {
  std::string title;
  std::vector<column> columns;
  std::vector<table_row> rows;
  std::vector<phrase> lines;

  void drop_column(std::size_t at);

  /// Drops each column of figures or prose that has none.
  void drop_empty_columns();
};

using sections = std::vector<section>;

/// The parts of a report for people. No section is empty.
struct document {
  phrase verdict;
  sections timings;
  sections overall;
  sections problems;  // why it does not pass
  sections findings;  // breakdowns, cliffs, notes, and what became of sides that have no verdict
  sections builds;
  sections about;  // the hardware, and what was checked
};

/// How much a format has room for.
struct detail_limits {
  std::size_t kernel_rows = 16;  // besides those with a spill or a retry loop
  std::size_t breakdowns = 1;
  bool explains_gains = false;
};

document document_of(const result& reported, const std::vector<group>& groups, detail_limits limits = {});

/// What there is to say of a row beyond its cells. judge() speaks for those that fail the result.
std::vector<phrase> remarks_on(const row& one);

/// "2%, 5%", or empty if nothing was compared.
std::string thresholds_text(const std::vector<group>& groups);

// The makers of its parts. They may return empty sections.
section summary_section(const result& reported, const std::vector<group>& groups);
sections timing_sections(const std::vector<group>& groups);
sections note_sections(const std::vector<group>& groups);
section overall_section(const result& reported, const std::vector<group>& groups);
section best_section(const result& reported);
section cliff_section(const result& reported, const std::vector<group>& groups);
section remark_section(const result& reported, const std::vector<group>& groups);
sections build_sections(const std::vector<build_unit>& units);
section kernel_section(const build_unit& unit, std::size_t kernel_rows);
section about_section(const result& reported, const std::vector<group>& groups);

}  // namespace kduel::report
