// Groups the outputs of a case into tables, whose rows belong together.
#pragma once

#include <kduel/check/checker.hpp>

namespace kduel::checking {

inline bool has_tolerance(const output_rule& rule) { return rule.allowed || rule.like_old_side; }

/// Rows are sorted by stricter columns first, so that rounding or a tie in the others cannot change which rows meet.
enum class strictness { exact, within_tolerance, own_check };

strictness strictness_of(const output_rule& rule);

struct table {
  std::vector<std::size_t> columns;  // outputs, the strictest first
  std::size_t leader = 0;
  std::optional<std::size_t> length;

  /// Any order needs sorting only if a column has a tolerance.
  enum class method { in_order, by_digest, sorted } compared = method::in_order;
};

/// In the order of their leaders.
std::vector<table> tables_of(const std::vector<output_rule>& rules);

}  // namespace kduel::checking
