// What `kduel tune` chose.
#include <kduel/report/document.hpp>

#include <kduel/report/wording.hpp>

namespace kduel::report {

section best_section(const result& reported) {
  constexpr std::size_t most_ties_named = 8;
  const auto has_rivals = [](const case_result& one) { return one.sides.size() > 1; };
  const bool names_sides = std::ranges::any_of(reported.cases, has_rivals);
  const case_titles titles(reported);
  section table{"Best",
                {{"case", column_kind::key},
                 {"choice", column_kind::key},
                 {"side", column_kind::word},
                 {"time"},
                 {"ties", column_kind::prose}}};
  for (const auto& best : reported.best) {
    strings ties;
    for (const auto& tie : best.ties) { ties.push_back(to_string(tie)); }
    table.rows.push_back(
        {{{titles.of(best.id)},
          best.choice.empty() ? phrase{"none", tone::doubtful} : phrase{to_string(best.choice), tone::good},
          {names_sides ? best.side : ""},
          {time_text(ratio_of(best.median_s, 1))},
          {list_text(ties, most_ties_named)}}});
  }
  table.drop_empty_columns();
  return table;
}

}  // namespace kduel::report
