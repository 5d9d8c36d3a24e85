#include <kduel/stats/race.hpp>

#include <kduel/stats/evidence.hpp>
#include <kduel/stats/order.hpp>

#include <cmath>
#include <utility>

namespace kduel {

namespace {
/// Until there are rounds enough for an interval, an entrant leaves only if even its best launch is this far behind.
constexpr double far_behind = 0.15;
constexpr std::size_t rounds_to_fall_behind = 3;

struct heat_rules {
  std::size_t least_rounds;
  std::size_t most_rounds;
  double width;  // to which each gap is to be known, in thresholds
};

/// A qualifying heat need only weed out. Close calls are left to the final, where few are left.
constexpr heat_rules rules_of(heat_kind kind) {
  return kind == heat_kind::final ? heat_rules{24, 96, 1} : heat_rules{rounds_to_fall_behind, 16, 2};
}

std::size_t rounds_of(std::span<const std::vector<double>> times) {
  return std::ranges::max(times, {}, &std::vector<double>::size).size();
}

standing standing_against(const std::vector<double>& own, std::span<const double> front) {
  std::vector<double> gaps(own.size());
  std::ranges::transform(own, front, gaps.begin(), [](double a, double b) { return std::log(a / b); });
  std::ranges::sort(gaps);
  const double gap = median(gaps);
  if (const auto bounds = median_interval(gaps)) { return {gap, bounds->low, bounds->high}; }
  // Launches that differ among themselves were disturbed, and so may the best of them have been.
  const auto [least, most] = std::ranges::minmax(own);
  const double at_best = std::log(least / median({front.begin(), front.begin() + std::ssize(own)}));
  return {gap, std::min(gap, at_best - far_behind - std::log(most / least)), HUGE_VAL};
}
}  // namespace

std::vector<standing> standings_of(std::span<const std::vector<double>> times) {
  const std::size_t rounds = rounds_of(times);
  const std::vector<double>* front = nullptr;
  for (const auto& own : times) {
    if (own.size() == rounds && (front == nullptr || standing_against(own, *front).gap < 0)) { front = &own; }
  }
  std::vector<standing> found;
  for (const auto& own : times) { found.push_back(&own == front ? standing{} : standing_against(own, *front)); }
  return found;
}

std::vector<std::size_t> next_round(std::span<const std::vector<double>> times, double threshold, heat_kind kind) {
  const heat_rules rules = rules_of(kind);
  const std::size_t rounds = rounds_of(times);
  const auto standings = rounds < rounds_to_fall_behind ? std::vector<standing>(times.size()) : standings_of(times);
  const double bound = std::log1p(threshold);
  std::vector<std::size_t> staying;
  bool is_open = rounds < rules.least_rounds;
  for (std::size_t entrant = 0; entrant < times.size(); ++entrant) {
    const standing& own = standings[entrant];
    if (times[entrant].size() < rounds || own.least_gap > bound) { continue; }
    staying.push_back(entrant);
    is_open = is_open || own.most_gap - own.least_gap > rules.width * bound;
  }
  return is_open && rounds < rules.most_rounds ? staying : std::vector<std::size_t>{};
}

std::optional<std::size_t> tournament::stage::leader() const {
  const auto found = std::ranges::min_element(placed, {}, [](const auto& one) { return one.second.gap; });
  return found == placed.end() ? std::nullopt : std::optional(found->first);
}

std::vector<std::size_t> tournament::next_heat(std::size_t seats) {
  std::vector<std::size_t> heat;
  if (const auto leader = stage_.leader(); leader && !stage_.waiting.empty()) { heat.push_back(*leader); }
  for (; heat.size() < seats && !stage_.waiting.empty(); stage_.waiting.pop_front()) {
    heat.push_back(stage_.waiting.front());
  }
  return heat;
}

void tournament::record(std::span<const std::size_t> heat, std::span<const std::vector<double>> times,
                        double threshold) {
  threshold_ = std::max(threshold_, threshold);
  std::vector<std::size_t> finishers;
  std::vector<std::vector<double>> their_times;
  for (std::size_t i = 0; i < heat.size(); ++i) {
    if (times[i].empty()) { continue; }
    finishers.push_back(heat[i]);
    their_times.push_back(times[i]);
  }
  // Only the leader ties this heat to the earlier ones.
  if (times.front().empty() && stage_.placed.erase(heat.front()) > 0 && !stage_.placed.empty()) {
    stage_.waiting.insert(stage_.waiting.begin(), finishers.begin(), finishers.end());
    return;
  }
  if (finishers.empty()) { return; }
  const auto standings = standings_of(their_times);
  const double former_gap = stage_.placed[finishers.front()].gap;
  for (auto& [candidate, earlier] : stage_.placed) {
    earlier = {earlier.gap - former_gap + standings.front().gap,
               earlier.least_gap - former_gap + standings.front().least_gap};
  }
  for (std::size_t i = 0; i < finishers.size(); ++i) { stage_.placed[finishers[i]] = standings[i]; }
}

bool tournament::call_final() {
  if (!qualifying_) { qualifying_ = std::exchange(stage_, {}); }
  if (!stage_.placed.empty()) { return false; }
  for (const std::size_t candidate : within_threshold(*qualifying_, &standing::least_gap)) {
    enter(candidate);
    qualifying_->placed.erase(candidate);
  }
  return !stage_.waiting.empty();
}

std::vector<std::size_t> tournament::within_threshold(const stage& of, double standing::* gap) const {
  std::vector<std::size_t> found;
  const auto leader = of.leader();
  for (const auto& [candidate, own] : of.placed) {
    if (own.*gap <= of.placed.at(leader.value()).gap + std::log1p(threshold_)) { found.push_back(candidate); }
  }
  std::ranges::stable_sort(found, {}, [&](std::size_t candidate) { return of.placed.at(candidate).gap; });
  return found;
}

}  // namespace kduel
