#include <kduel/judge/wording.hpp>

namespace kduel {

namespace {
constexpr std::size_t most_axes_always_named = 2;
constexpr std::size_t most_unvaried_in_heading = 4;

double factor_of(double speedup) { return std::max(speedup, 1 / speedup); }

std::string pace_with(double speedup, int decimals_of_percent) {
  const double factor = factor_of(speedup);
  if (factor < least_factor_in_times) {
    return fmt::format("{:.{}f}% {}", 100 * factor - 100, decimals_of_percent, speedup > 1 ? "faster" : "slower");
  }
  const std::string times =
      factor < 1e9 ? fmt::format("{:.{}f}", factor, factor < 9.95 ? 1 : 0) : std::string("over a billion");
  return fmt::format("{} times as {}", times, speedup > 1 ? "fast" : "slow");
}

bool has(const named_values& axes, const named_values::value_type& axis) {
  return std::ranges::find(axes, axis) != axes.end();
}

std::string title_without(case_id id, const std::map<std::string, named_values>& by_workload) {
  if (const auto found = by_workload.find(id.workload); found != by_workload.end()) {
    std::erase_if(id.axes, [&](const auto& axis) { return has(found->second, axis); });
  }
  return id.title();
}
}  // namespace

std::string pace_text(double speedup) { return factor_of(speedup) < 1.005 ? "as fast" : pace_with(speedup, 0); }

std::string pace_against(double speedup, std::string_view other) {
  return fmt::format("{} {} {}", pace_with(speedup, 1), factor_of(speedup) < least_factor_in_times ? "than" : "as",
                     other);
}

case_titles::case_titles(const result& whole) {
  for (const auto& one : whole.cases) {
    if (one.id.axes.size() > most_axes_always_named) { left_out_.try_emplace(one.id.workload, one.id.axes); }
  }
  for (const auto& one : whole.cases) {
    if (const auto found = left_out_.find(one.id.workload); found != left_out_.end()) {
      std::erase_if(found->second, [&](const auto& axis) { return !has(one.id.axes, axis); });
    }
  }
  for (auto& [workload, unvaried] : left_out_) {
    const auto defaults = whole.axis_defaults.find(workload);
    named_values at_default = unvaried;
    const std::size_t chosen = std::erase_if(at_default, [&](const auto& axis) {
      return defaults == whole.axis_defaults.end() || !has(defaults->second, axis);
    });
    // What is the same throughout one shard may well vary in the sweep.
    if (whole.is_one_shard()) { unvaried = at_default; }
    left_out_of_headings_[workload] = chosen <= most_unvaried_in_heading ? at_default : unvaried;
  }
}

std::string case_titles::of(const case_id& id) const { return title_without(id, left_out_); }

std::string case_titles::heading(const case_id& id) const { return title_without(id, left_out_of_headings_); }

}  // namespace kduel
