// What a report says, before any format lays it out. Its text is raw: each format escapes it in its own way.
#pragma once

#include <kduel/report/rows.hpp>

namespace kduel::report {

struct phrase {
  std::string text;
  report::tone tone = tone::normal;
};

/// Keys come first and say what a row is about. Prose may be long, and only the last column can be prose.
enum class column_kind { key, figure, word, prose };
constexpr auto names_of(column_kind /*tag*/) { return std::array{"key", "figure", "word", "prose"}; }

struct column {
  std::string name;
  column_kind kind = column_kind::figure;
};

struct table_row {
  std::vector<phrase> cells;  // one a column
  double badness = 0;
  std::optional<std::size_t> case_index;
};

/// A table and then some sentences. Either may be empty.
struct section {
  std::string title;
  std::vector<column> columns;
  std::vector<table_row> rows;
  std::vector<phrase> lines;

  /// Drops each column of figures or prose that has none.
  void drop_empty_columns();
};

using sections = std::vector<section>;

/// A table of times for each group.
sections timing_sections(const std::vector<group>& groups);

}  // namespace kduel::report
