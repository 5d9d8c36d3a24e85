// How a breakdown reads: in a few words beside its row, and as a table.
#include <kduel/report/breakdown.hpp>

#include <kduel/report/wording.hpp>

#include <cmath>

namespace kduel::report {

namespace {
constexpr std::size_t most_rows = 12;

std::string signed_time_text(double seconds, const char* plus) {
  if (std::abs(seconds) < 1e-9) { return "0"; }
  return (seconds < 0 ? "-" : plus) + time_text(std::abs(seconds));
}

std::string part_text(double seconds) { return seconds == 0 ? no_figure : signed_time_text(seconds, ""); }

std::string changes_text(const share& one) { return one.changes.empty() ? "" : " (" + join(one.changes, ", ") + ")"; }

/// The least change that still earns a row.
double least_listed_s(const breakdown& parts) {
  std::vector<double> changes_s;
  changes_s.reserve(parts.shares.size());
  for (const auto& one : parts.shares) { changes_s.push_back(std::abs(one.growth_s())); }
  std::ranges::sort(changes_s, std::greater{});
  return changes_s.size() > most_rows ? changes_s[most_rows - 1] : 0;
}
}  // namespace

std::string culprits_text(const breakdown& parts) {
  strings named;
  for (const std::size_t at : parts.culprits) {
    const share& one = parts.shares[at];
    named.push_back(fmt::format("{} {}{}", one.name, signed_time_text(one.growth_s(), "+"), changes_text(one)));
  }
  return join(named, "; ");
}

section breakdown_section(const breakdown& parts, std::string title) {
  section table{std::move(title), {{"old"}, {"new"}, {"change"}, {"work", column_kind::prose}}};
  const auto add_row = [&](const share& one, tone stress) {
    const bool is_shortened = one.work && one.work->latest().name != one.name;
    table.rows.push_back({{{part_text(one.old_s)},
                           {part_text(one.new_s)},
                           {signed_time_text(one.growth_s(), "+"), stress},
                           {one.name + changes_text(one), stress, is_shortened ? one.work->latest().name : ""}}});
  };
  const double least_s = least_listed_s(parts);
  share rest;
  for (std::size_t at = 0; at < parts.shares.size(); ++at) {
    const share& one = parts.shares[at];
    if (std::ranges::count(parts.culprits, at) > 0) {
      add_row(one, one.growth_s() > 0 ? tone::bad : tone::good);
    } else if (std::abs(one.growth_s()) >= least_s && table.rows.size() < most_rows) {
      add_row(one, tone::normal);
    } else {
      rest.old_s += one.old_s;
      rest.new_s += one.new_s;
    }
  }
  if (const std::size_t left_out = parts.shares.size() - table.rows.size(); left_out > 0) {
    rest.name = count_text(left_out, "other");
    add_row(rest, tone::quiet);
  }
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
