#include <kduel/check/tables.hpp>

#include <algorithm>

namespace kduel::checking {

strictness strictness_of(const output_rule& rule) {
  if (rule.has_own_check) { return strictness::own_check; }
  return has_tolerance(rule) ? strictness::within_tolerance : strictness::exact;
}

std::vector<table> tables_of(const std::vector<output_rule>& rules) {
  std::vector<table> tables(rules.size());
  for (std::size_t output = 0; output < rules.size(); ++output) {
    table& rows = tables.at(rules[output].leader);
    rows.columns.push_back(output);
    rows.leader = rules[output].leader;
  }
  std::erase_if(tables, [](const table& rows) { return rows.columns.empty(); });

  for (table& rows : tables) {
    std::ranges::stable_sort(rows.columns, {}, [&](std::size_t output) { return strictness_of(rules[output]); });
    rows.length = rules[rows.leader].length;
    if (!rules[rows.leader].any_order) { continue; }
    const bool inexact =
        std::ranges::any_of(rows.columns, [&](std::size_t output) { return has_tolerance(rules[output]); });
    rows.compared = inexact ? table::method::sorted : table::method::by_digest;
  }
  return tables;
}

}  // namespace kduel::checking
