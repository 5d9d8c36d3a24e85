#include <kduel/result/cliffs.hpp>

#include <algorithm>
#include <set>
#include <unordered_map>

namespace kduel {

namespace {
struct point {
  double position;
  std::size_t index;
};

std::set<std::string> varying_numeric_axes(const std::vector<case_result>& cases) {
  std::map<std::string, double> first;
  std::set<std::string> varying;
  for (const auto& one : cases) {
    for (const auto& [name, given] : one.id.axes) {
      const auto number = as_number(given);
      if (number && first.try_emplace(name, *number).first->second != *number) { varying.insert(name); }
    }
  }
  return varying;
}

/// The cases grouped so that only `axis` varies within a group.
std::unordered_map<std::string, std::vector<point>> lines_along(const std::string& axis,
                                                                const std::vector<case_result>& cases) {
  std::unordered_map<std::string, std::vector<point>> lines;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const value* given = find_value(cases[index].id.axes, axis);
    const auto position = given != nullptr ? as_number(*given) : std::nullopt;
    if (!position || cases[index].bytes == 0) { continue; }
    case_id rest = cases[index].id;
    set_value(rest.axes, axis, std::string());
    lines[rest.key()].push_back({*position, index});
  }
  return lines;
}

/// Neighbours are not paired, so a busy spell can lift one's median. It seldom lifts every sample.
double least_time(const side_result& side) {
  return side.samples_s.empty() ? *side.median_s : std::ranges::min(side.samples_s);
}

void add_jumps(const std::string& axis, const std::vector<case_result>& cases, point before, point after,
               std::vector<cliff>& found) {
  const case_result& low = cases[before.index];
  const case_result& high = cases[after.index];
  const bool whole = std::holds_alternative<std::int64_t>(*find_value(low.id.axes, axis));
  for (const auto& side : high.sides) {
    const side_result* neighbour = low.find_side(side.label);
    if (neighbour == nullptr || !neighbour->median_s || !side.median_s) { continue; }
    // Fewer bytes in the same time is no cliff, so the time itself must rise as well.
    const double growth = std::max({1.0, static_cast<double>(high.bytes) / static_cast<double>(low.bytes),
                                    low.flops > 0 ? high.flops / low.flops : 1});
    const double factor = *side.median_s / *neighbour->median_s / growth;
    if (factor >= cliff_factor && least_time(side) / least_time(*neighbour) / growth >= cliff_factor) {
      found.push_back(
          {axis, side.label, before.index, after.index, factor, whole && after.position == before.position + 1});
    }
  }
}
}  // namespace

std::vector<cliff> find_cliffs(const std::vector<case_result>& cases) {
  std::vector<cliff> found;
  for (const auto& axis : varying_numeric_axes(cases)) {
    for (auto& [rest, line] : lines_along(axis, cases)) {
      std::ranges::stable_sort(line, {}, &point::position);
      for (std::size_t i = 1; i < line.size(); ++i) {
        if (line[i - 1].position != line[i].position) { add_jumps(axis, cases, line[i - 1], line[i], found); }
      }
    }
  }
  std::ranges::stable_sort(found, {}, &cliff::after);
  return found;
}

}  // namespace kduel
