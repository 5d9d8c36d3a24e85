#include <kduel/drive/confirm.hpp>

#include <algorithm>

namespace kduel {

namespace {
bool has_slow_launches(const comparison& compared) { return compared.has_slow_total() && !compared.work_moved; }

bool is_unconfirmed(const side_result& side) {
  return side.paired && !side.paired->confirmed &&
         (side.paired->verdict == verdict::slower || has_slow_launches(*side.paired));
}

/// Adds an old side's second measurement to its first, and returns where the new samples start.
std::size_t extend(side_result& first, const side_result& second) {
  const std::size_t start = first.samples_s.size();
  if (second.status != side_status::ok) {
    first = second;
    return 0;
  }
  first.samples_s.insert(first.samples_s.end(), second.samples_s.begin(), second.samples_s.end());
  first.checked_launches += second.checked_launches;
  return start;
}

void replace(side_result& first, side_result second, std::size_t old_samples_from) {
  second.checked_launches += first.checked_launches;
  const bool was_slower = first.paired->verdict == verdict::slower;
  first = std::move(second);
  if (!first.paired) { return; }
  if (!is_unconfirmed(first)) {
    first.message = was_slower ? "it was slower at first, but not in fresh processes"
                               : "some launches were slow at first, but not in fresh processes";
  }
  first.paired->confirmed = true;
  first.paired->old_samples_from += old_samples_from;
}
}  // namespace

bool needs_confirming(const case_result& measured) { return std::ranges::any_of(measured.sides, is_unconfirmed); }

case_result confirm(supervisor& measuring, planned_case planned, std::size_t comparisons, case_result first) {
  for (auto& side : planned.sides) {
    const side_result& found = *first.find_side(side.label);
    const auto needs_it = [&](const side_result& other) {
      return is_unconfirmed(other) && other.against == side.label;
    };
    if (!is_unconfirmed(found) && std::ranges::none_of(first.sides, needs_it)) { side.status = side_status::skipped; }
    // Rare launches must get as good a chance to recur as they had to occur.
    if (is_unconfirmed(found) && has_slow_launches(*found.paired)) {
      planned.soak = {std::max(planned.soak.launches, found.checked_launches), planned.budget_s};
    }
  }
  const case_result second = measuring.measure(planned, comparisons);
  first.sampling_s += second.sampling_s;

  std::map<std::string, std::size_t> second_samples_from;
  for (std::size_t i = 0; i < first.sides.size(); ++i) {
    side_result& side = first.sides[i];
    if (planned.sides[i].status != side_status::ok) {
      if (side.paired && first.find_side(side.against)->status != side_status::ok) { side.paired.reset(); }
    } else if (side.role == side_role::old_side) {
      second_samples_from[side.label] = extend(side, second.sides[i]);
    } else {
      replace(side, second.sides[i], second_samples_from[side.against]);
    }
  }
  return first;
}

}  // namespace kduel
