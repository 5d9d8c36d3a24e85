#include <kduel/drive/contest.hpp>

namespace kduel {

namespace {
/// A candidate keeps its own name, and the times of its latest heat.
void update(side_result& kept, side_result found) {
  found.label = kept.label;
  found.role = kept.role;
  found.against.clear();
  found.checked_launches += kept.checked_launches;
  found.tolerance_used = std::max(found.tolerance_used, kept.tolerance_used);
  kept = std::move(found);
}

void update(case_result& kept, case_result heat) {
  heat.sampling_s = kept.sampling_s + heat.sampling_s / static_cast<double>(heat.sides.size());
  heat.id.axes = kept.id.axes;
  heat.sides = std::move(kept.sides);
  kept = std::move(heat);
}
}  // namespace

void contest::enter(const planned_case& planned, case_result& record) {
  record = planned.blank();
  record.sides.clear();
  named_values choice = planned.id.axes;
  std::erase_if(choice, [&](const auto& axis) { return find_value(id_.axes, axis.first) != nullptr; });
  for (planned_side side : planned.sides) {
    side.axes = planned.id.axes;
    if (side.role == side_role::old_side) {
      if (!old_side_ && is_live(side)) { old_side_ = side; }
      continue;
    }
    side.against.clear();
    side.presence.reset();
    record.sides.push_back(side);  // NOLINT(cppcoreguidelines-slicing): the rest is for running it
    if (!is_live(side)) { continue; }
    if (!model_) { model_ = planned; }
    race_.enter(candidates_.size());
    side.label = fmt::format("{} with {}", side.label, to_string(choice));
    candidates_.push_back({std::move(side), choice, &record, record.sides.size() - 1});
  }
}

std::optional<std::size_t> contest::first_standing() const {
  const auto found = std::ranges::find_if(candidates_, is_live, &candidate::recorded);
  if (old_side_ || !model_->needs_leader() || found == candidates_.end()) { return std::nullopt; }
  return found - candidates_.begin();
}

planned_case contest::plan_heat(const std::vector<std::size_t>& heat) const {
  planned_case planned = model_.value();
  planned.heat = race_.kind();
  if (race_.kind() != heat_kind::final) { planned.soak = {}; }
  planned.sides.clear();
  if (const auto first = first_standing(); first || (planned.needs_leader() && old_side_)) {
    planned_side& oracle = planned.sides.emplace_back(first ? candidates_[*first].side : *old_side_);
    oracle.role = side_role::old_side;
    oracle.label += first ? " (the first)" : "";
  }
  const std::string against = planned.sides.empty() ? "" : planned.sides.front().label;
  // Candidates that differ only in ordinary axes need no more processes than one heat has seats.
  std::map<std::pair<const side_code*, std::string>, int> seats;
  for (const std::size_t number : heat) {
    planned_side& side = planned.sides.emplace_back(candidates_[number].side);
    side.status = candidates_[number].recorded().status;
    side.against = against;
    side.seat = std::to_string(seats[{side.code.get(), side.variant}]++);
  }
  return planned;
}

void contest::run_heat(supervisor& measuring, const std::vector<std::size_t>& heat) {
  case_result measured = measuring.measure(plan_heat(heat), 1);
  for (auto first = first_standing(); first && !is_live(measured.sides.front()); first = first_standing()) {
    update(candidates_[*first].recorded(), measured.sides.front());
    measured = measuring.measure(plan_heat(heat), 1);
  }
  std::vector<std::vector<double>> times;
  auto found = measured.sides.end() - std::ssize(heat);
  for (const std::size_t number : heat) {
    const candidate& entrant = candidates_[number];
    if (is_live(entrant.recorded())) {
      update(entrant.recorded(), *found);
      update(*entrant.record, measured);
    }
    times.push_back((found++)->samples_s);
  }
  race_.record(heat, times, measured.threshold);
}

void contest::run_heats(supervisor& measuring, std::size_t seats, std::size_t least_waiting) {
  while (race_.waiting() >= least_waiting) {
    run_heat(measuring, race_.next_heat(seats - (model_->needs_leader() ? 1 : 0)));
  }
}

tuned_case contest::conclude() {
  tuned_case best{id_};
  if (!model_) { return best; }
  best.id.timing = model_->id.timing;
  // The first candidate is right only by its own word, unless another has agreed with it exactly.
  if (const auto first = first_standing()) {
    candidates_[*first].recorded().unchecked =
        model_->like_old_side || std::ranges::count_if(candidates_, is_live, &candidate::recorded) == 1;
  }
  for (const std::size_t number : race_.best()) {
    const candidate& own = candidates_[number];
    const side_result& side = own.recorded();
    if (!is_live(side)) { continue; }
    if (best.choice.empty()) {
      best.choice = own.choice;
      best.side = side.label;
      best.median_s = side.median_s.value_or(0);
      continue;
    }
    named_values& tie = best.ties.emplace_back(own.choice);
    if (side.label != best.side) { tie.emplace_back("side", side.label); }
  }
  return best;
}

}  // namespace kduel
