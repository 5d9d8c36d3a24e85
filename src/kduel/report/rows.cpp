#include <kduel/report/rows.hpp>

#include <kduel/report/wording.hpp>

#include <algorithm>

namespace kduel::report {

namespace {
std::optional<double> time_of(const side_result* side) {
  return side != nullptr && side->status == side_status::ok ? side->median_s : std::nullopt;
}

/// `places` holds the coordinates of each member, with the same names in the same order.
void split_axes(group& one, const std::vector<case_result>& cases, const std::vector<named_values>& places,
                const case_titles& titles) {
  const case_id& first = cases[one.members.front().index].id;
  const auto elsewhere = [&](const auto& member) { return cases[member.index].id.workload != first.workload; };
  case_id fixed;
  if (std::ranges::any_of(one.members, elsewhere)) {
    one.axes.emplace_back("workload");
    for (auto& member : one.members) { member.position.emplace_back(cases[member.index].id.workload); }
  } else {
    fixed.workload = first.workload;
  }
  const named_values& model = places[one.members.front().index];
  for (std::size_t axis = 0; axis < model.size(); ++axis) {
    const auto differs = [&](const auto& member) { return places[member.index][axis].second != model[axis].second; };
    if (std::ranges::none_of(one.members, differs)) {
      fixed.axes.push_back(model[axis]);
      continue;
    }
    one.axes.push_back(model[axis].first);
    for (auto& member : one.members) { member.position.push_back(places[member.index][axis].second); }
  }
  one.heading = trim(titles.heading(fixed));
}
}  // namespace

std::string_view row::against() const { return is_stored() ? "baseline" : std::string_view(side->against); }

std::string row::pairing() const {
  return against().empty() ? side->label : fmt::format("{} vs {}", side->label, against());
}

std::optional<double> row::old_s() const {
  if (compared != nullptr && compared->old_median_s > 0) { return compared->old_median_s; }
  return time_of(old_side());
}

std::optional<double> row::new_s() const {
  return compared != nullptr && compared->new_median_s > 0 ? compared->new_median_s : time_of(side);
}

const side_result* row::old_side() const {
  return is_stored() || side->against.empty() ? nullptr : owner->find_side(side->against);
}

std::optional<double> row::speedup() const {
  return compared == nullptr ? std::nullopt : ratio_of(compared->speedup, 1);
}

std::optional<double> row::bytes_per_s() const { return ratio_of(static_cast<double>(owner->bytes), new_s()); }

std::optional<double> row::flops_per_s() const { return ratio_of(owner->flops, new_s()); }

std::optional<double> row::share_of_floor() const { return ratio_of(owner->floor_s, new_s()); }

std::string_view row::status() const {
  return side->status == side_status::ok && side->unchecked ? "unchecked" : name_of(side->status);
}

std::string_view row::state() const {
  if (compared != nullptr && compared->verdict == verdict::slower) { return name_of(compared->verdict); }
  if (side->unchecked) { return status(); }
  if (compared != nullptr) { return name_of(compared->verdict); }
  if (side->presence && side->status <= side_status::skipped) { return name_of(*side->presence); }
  return status();
}

tone row::tone() const {
  const double amiss = badness();
  if (amiss > 0) { return amiss < 2 ? tone::doubtful : tone::bad; }
  if (compared != nullptr && compared->verdict == verdict::faster) { return tone::good; }
  return side->status == side_status::skipped ? tone::quiet : tone::normal;
}

double row::badness() const {
  if (is_excused() || (is_dropped(*whole, *side) && side->status != side_status::skipped)) { return 0.5; }
  const exit_code code = judge_side(*whole, *owner, *side).code;
  if (code == exit_code::wrong) { return 4; }
  if (code == exit_code::not_measured) { return 3; }
  if (compared != nullptr && compared->verdict >= verdict::undecided) {
    return (compared->verdict == verdict::slower ? 2 : 1) + 0.5 / (1 + speedup().value_or(1));
  }
  return side->unchecked ? 0.5 : 0;
}

double row::concern() const {
  const double amiss = badness();
  return amiss > 0 || !speedup() ? amiss : 0.5 / (1 + *speedup());
}

bool row::is_excused() const { return is_gated(*whole) && is_fixed(*owner, *side); }

std::vector<row> rows_of(const result& whole, const case_result& owner) {
  std::vector<row> rows;
  for (const auto& side : owner.sides) {
    // As in judge_side(), a side that failed has no verdict, whatever else the file says of it.
    const bool ok = side.status == side_status::ok;
    if (ok && side.paired) { rows.push_back({&whole, &owner, &side, &*side.paired}); }
    if (ok && side.stored) { rows.push_back({&whole, &owner, &side, &*side.stored}); }
    if (ok && (side.paired || side.stored)) { continue; }
    const auto shows_it = [&](const side_result& other) {
      return other.against == side.label && (other.paired || !other.stored);
    };
    const bool implied = ok && !side.unchecked && side.against.empty() && !side.presence && side.median_s &&
                         !side.label.empty() && std::ranges::any_of(owner.sides, shows_it);
    rows.push_back({&whole, &owner, &side, nullptr, implied});
  }
  return rows;
}

std::map<const side_result*, std::string> cliffs_by_side(const std::vector<case_result>& cases) {
  std::map<const side_result*, std::string> spans;
  for (const auto& found : find_cliffs(cases)) {
    std::string& text = spans[cases[found.after].find_side(found.label)];
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", found.axis, cliff_span(cases, found));
  }
  return spans;
}

std::string cliff_span(const std::vector<case_result>& cases, const cliff& found) {
  const auto at = [&](std::size_t index) { return to_string(*find_value(cases[index].id.axes, found.axis)); };
  return at(found.before) + " to " + at(found.after);
}

const side_build* opponent_of(const build_unit& unit, const side_build& side) {
  const auto found = std::ranges::find(unit.sides, side.against, &side_build::label);
  return side.against.empty() || found == unit.sides.end() ? nullptr : &*found;
}

std::int64_t most_of(const side_build& side, std::int64_t kernel_facts::* fact) {
  std::int64_t most = 0;
  for (const auto& kernel : side.kernels) { most = std::max(most, kernel.*fact); }
  return most;
}

std::vector<group> groups_of(const result& whole) {
  const std::vector<case_result>& cases = whole.cases;
  std::vector<group> groups;
  std::map<strings, std::size_t> by_axes;
  std::vector<named_values> places;
  for (const auto& one : cases) {
    strings names;
    for (const auto& [name, given] : places.emplace_back(one.id.coordinates())) { names.push_back(name); }
    const auto [found, is_new] = by_axes.try_emplace(std::move(names), groups.size());
    if (is_new) { groups.emplace_back(); }
    groups[found->second].members.push_back({places.size() - 1, {}, rows_of(whole, one)});
  }
  const case_titles titles(whole);
  for (auto& one : groups) { split_axes(one, cases, places, titles); }
  return groups;
}

}  // namespace kduel::report
