// How a breakdown reads: in a few words beside its row, and as a table.
#include <kduel/report/breakdown.hpp>

#include <kduel/report/wording.hpp>

#include <cmath>

namespace kduel::report {

namespace {
constexpr std::size_t most_rows = 12;

std::string signed_time_text(double seconds, const char* plus) {
  return (seconds < 0 ? "-" : plus) + time_text(std::abs(seconds));
}

std::string part_text(double seconds) { return seconds == 0 ? no_figure : signed_time_text(seconds, ""); }

/// The least change that still earns a row.
double least_listed_s(const breakdown& parts) {
  std::vector<double> changes_s;
  for (const auto& one : parts.shares) { changes_s.push_back(std::abs(one.growth_s())); }
  std::ranges::sort(changes_s, std::greater{});
  return changes_s.size() > most_rows ? changes_s[most_rows - 1] : 0;
}
}  // namespace

std::string culprits_text(const breakdown& parts) {
  strings named;
  for (const std::size_t at : parts.culprits) {
    const share& one = parts.shares[at];
    named.push_back(fmt::format("{} {}{}", one.name, signed_time_text(one.growth_s(), "+"),
                                one.changes.empty() ? "" : " (" + join(one.changes, ", ") + ")"));
  }
  return join(named, "; ");
}

section breakdown_section(const breakdown& parts, std::string title) {
  section table{std::move(title),
                {{"work", column_kind::key}, {"old"}, {"new"}, {"change"}, {"what changed", column_kind::prose}}};
  const double least_s = least_listed_s(parts);
  share rest;
  for (std::size_t at = 0; at < parts.shares.size(); ++at) {
    const share& one = parts.shares[at];
    const bool is_culprit = std::ranges::count(parts.culprits, at) > 0;
    if (!is_culprit && (std::abs(one.growth_s()) < least_s || table.rows.size() >= most_rows)) {
      rest.old_s += one.old_s;
      rest.new_s += one.new_s;
      continue;
    }
    const tone stress = !is_culprit ? tone::normal : one.growth_s() > 0 ? tone::bad : tone::good;
    const bool is_shortened = one.work && one.work->latest().name != one.name;
    table.rows.push_back({{{one.name, stress, is_shortened ? one.work->latest().name : ""},
                           {part_text(one.old_s)},
                           {part_text(one.new_s)},
                           {signed_time_text(one.growth_s(), "+"), stress},
                           {join(one.changes, ", ")}}});
  }
  if (const std::size_t left_out = parts.shares.size() - table.rows.size(); left_out > 0) {
    table.rows.push_back({{{count_text(left_out, "other"), tone::quiet},
                           {part_text(rest.old_s)},
                           {part_text(rest.new_s)},
                           {signed_time_text(rest.growth_s(), "+")},
                           {}}});
  }
  table.drop_empty_columns();
  return table;
}

sections breakdown_sections(const result& reported, const std::vector<group>& groups, std::size_t most,
                            bool also_faster) {
  std::vector<const row*> changed;
  for_each_row(groups, [&](const row& one) {
    if (one.compared == nullptr || one.side->launched.empty()) { return; }
    const verdict found = one.compared->verdict;
    if (found == verdict::slower || (also_faster && found == verdict::faster)) { changed.push_back(&one); }
  });
  std::ranges::stable_sort(changed, {}, [](const row* one) { return one->compared->speedup; });
  changed.resize(std::min(changed.size(), most));
  const case_titles titles(reported);
  sections tables;
  for (const row* one : changed) {
    tables.push_back(breakdown_section(
        breakdown_of(*one), fmt::format("Where the time went in {}: {}", titles.of(one->owner->id), one->pairing())));
  }
  return tables;
}

}  // namespace kduel::report
