#include <kduel/execute/timing.hpp>

#include <kduel/compile/machine_code.hpp>
#include <kduel/measure/pacing.hpp>
#include <kduel/measure/sampler.hpp>
#include <kduel/measure/shortcuts.hpp>
#include <kduel/stats/order.hpp>

#include <cmath>

namespace kduel {

namespace {
using protocol::launch_kind;

/// Tenths of a nanosecond keep every timer's resolution, and keep the result file short.
double rounded(double seconds) { return std::max(std::round(seconds * 1e10), 1.0) / 1e10; }

/// Nothing for a step that the side does not have.
std::optional<double> median_of(const std::vector<launch_time>& launches, double launch_time::* part) {
  std::vector<double> times(launches.size());
  std::ranges::transform(launches, times.begin(), part);
  const double middle = median(std::move(times));
  return middle > 0 ? std::optional(rounded(middle)) : std::nullopt;
}

double steps_s(const side_result& side) { return side.before_each_s.value_or(0) + side.collect_s.value_or(0); }
}  // namespace

bool case_timing::is_on_device(std::size_t side) const { return launches_->place_of(side) == abi::place::device; }

bool case_timing::can_trace(std::size_t side) const {
  return is_on_device(side) && result_->id.timing.timer == timer_mode::trace;
}

void case_timing::measure_floor(abi::place where) {
  const floor_time floor = launches_->ask_keeper(protocol::time_floor{where, launches_->returned_bytes()});
  result_->floor_s = rounded(floor.seconds);
  result_->bytes = floor.bytes;
  timers_ = floor.timers;
}

/// The usual gap is the keeper's, so that it is the same for every side.
std::vector<launch_time> case_timing::take_times(std::size_t side) {
  return launches_->ask_side(side, protocol::take_times{{}, timers_.usual_gap_s}).times;
}

void case_timing::prepare(std::size_t side) {
  const launch_time first = take_times(side).back();
  timed_side& timed = sides_[side];
  timed.latest_s = timers_.corrected(first.seconds, timing_style::from_call);
  const auto launch = [&](pacing how) {
    launches_->launch(side, 1, launch_kind::plain, how);
    const launch_time again = take_times(side).back();
    timed.latest_s = timers_.corrected(again.seconds, how.style);
    timed.was_traced = timed.was_traced || how.style == timing_style::traced;
    return again;
  };
  timed.own = timed.in_use =
      find_pacing(is_on_device(side) ? result_->id.timing.timer : timer_mode::wall, first, launch);
  last_launched_ = side;
}

/// The first launch after another player's finds cold caches, unless they are flushed anyway.
bool case_timing::needs_rehearsal(std::size_t side) const {
  if (last_launched_ == side) { return false; }
  constexpr double long_enough_s = 200e-6;
  return is_on_device(side) ? result_->id.timing.cache == cache_mode::warm : sides_.at(side).latest_s < long_enough_s;
}

std::vector<double> case_timing::time(const std::vector<std::size_t>& order) {
  std::map<std::size_t, std::vector<std::optional<std::size_t>>> turns;  // by side: each launch's place in `order`
  for (std::size_t turn = 0; turn < order.size();) {
    const std::size_t side = order[turn];
    auto& own = turns[side];
    const std::size_t before = own.size();
    if (needs_rehearsal(side)) { own.emplace_back(); }
    for (; turn < order.size() && order[turn] == side; ++turn) { own.emplace_back(turn); }
    launches_->launch(side, static_cast<int>(own.size() - before), launch_kind::plain, pacing_of(side));
    last_launched_ = side;
  }
  std::vector<double> times(order.size());
  for (const auto& [side, own] : turns) {
    timed_side& timed = sides_.at(side);
    const auto taken = take_times(side);
    std::vector<double> of_side;
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (!own[i]) { continue; }
      of_side.push_back(times[*own[i]] = timers_.corrected(taken.at(i).seconds, timed.in_use.style));
      timed.launches.push_back(taken[i]);
    }
    timed.latest_s = median(of_side);
  }
  return times;
}

double case_timing::offset(std::size_t side) {
  return is_on_device(side) ? process_offset(pacing_of(side), latest(side)) : host_offset_s;
}

bool case_timing::is_throttled() {
  const auto reading = card_ != nullptr ? card_->read_clock() : std::nullopt;
  if (!reading) { return false; }
  const double mhz = reading->sm_clock_mhz;
  const interval seen = result_->sm_clock_mhz.value_or(interval{mhz, mhz});
  result_->sm_clock_mhz = {std::min(seen.low, mhz), std::max(seen.high, mhz)};
  return reading->throttled;
}

void case_timing::pin(const std::vector<std::size_t>& sides, bool pinned) {
  const auto host_time_counts = [&](std::size_t side) { return pacing_of(side).style == timing_style::from_call; };
  const auto uses_threads = [&](std::size_t side) { return launches_->uses_threads(side); };
  if (std::ranges::none_of(sides, host_time_counts) || std::ranges::any_of(sides, uses_threads)) { return; }
  int core = -1;
  for (const std::size_t side : sides) {
    core = launches_->ask_side(side, protocol::pin{core, pinned && core < 0}).core;
  }
}

template <class Sample>
auto case_timing::sample(const std::vector<std::size_t>& sides, Sample take) {
  const planned_case& planned = launches_->planned();
  sampling_rules rules{{planned.threshold, comparisons_}, planned.budget_s, planned.seed, planned.soak, true};
  timing_style style = timing_style::traced;
  for (const std::size_t side : sides) {
    if (is_on_device(side)) { style = std::max(style, sides_.at(side).own.style); }
    // Work that is long, and far from bound by memory, is what reaches the power limit.
    rules.may_throttle =
        rules.may_throttle && is_on_device(side) && latest(side) > std::max(200e-6, 8 * result_->floor_s.value());
  }
  // Events and the trace are on one scale, to within what cannot matter between sides so far apart.
  const double ratio = latest(sides.front()) / latest(sides.back());
  const bool may_differ = sides.size() == 2 && style != timing_style::from_call && std::max(ratio, 1 / ratio) > 10;
  for (const std::size_t side : sides) {
    timed_side& timed = sides_.at(side);
    timed.in_use.style = is_on_device(side) && !may_differ ? style : timed.own.style;
  }
  pin(sides, true);
  const double start = now();
  auto sampled = take(rules);
  result_->sampling_s = rounded(result_->sampling_s + now() - start);
  result_->throttled = result_->throttled || sampled.throttled;
  pin(sides, false);
  launches_->inspect();
  return sampled;
}

void case_timing::record(std::size_t side, const std::vector<double>& samples_s) {
  timed_side& timed = sides_.at(side);
  side_result& recorded = result_->sides[side];
  std::ranges::transform(samples_s, std::back_inserter(recorded.samples_s), rounded);
  timed.typical_s = median(samples_s);
  // An old side may be timed from the call for one rival's sake, which says less about itself.
  if (timed.in_use.style != timing_style::from_call) {
    timed.held_samples_s.insert(timed.held_samples_s.end(), samples_s.begin(), samples_s.end());
  }
  recorded.median_s = rounded(median(timed.held_samples_s.empty() ? recorded.samples_s : timed.held_samples_s));
  recorded.before_each_s = median_of(timed.launches, &launch_time::before_each_s);
  recorded.collect_s = median_of(timed.launches, &launch_time::collect_s);
  if (is_on_device(side)) {
    recorded.host_s = median_of(timed.launches, &launch_time::host_s);
    recorded.from_call = timed.held_samples_s.empty() && result_->id.timing.timer != timer_mode::wall;
  }
}

void case_timing::time_pair(std::size_t old_side, std::size_t new_side) {
  const duel sampled = sample(
      {old_side, new_side}, [&](const sampling_rules& rules) { return sample_pair(*this, old_side, new_side, rules); });
  const side_result& before = result_->sides[old_side];
  side_result& after = result_->sides[new_side];
  comparison& compared = after.paired.emplace(comparison{sampled.found});
  compared.threshold = sampled.threshold;
  compared.offset_limited = sampled.threshold > result_->threshold;
  compared.old_median_s = rounded(sampled.old_s);
  compared.new_median_s = rounded(sampled.new_s);
  compared.launches_per_block = sampled.launches_per_block;
  compared.far_apart = sampled.launches_per_block == 0;
  compared.old_samples_from = before.samples_s.size();
  compared.from_call = is_on_device(old_side) && is_on_device(new_side) &&
                       pacing_of(new_side).style == timing_style::from_call &&
                       result_->id.timing.timer != timer_mode::wall;
  record(old_side, sampled.old_samples_s);
  record(new_side, sampled.new_samples_s);
  if (compared.verdict != verdict::same) {
    trace_some_more(old_side);
    trace_some_more(new_side);
  }
  if (sampled.has_tail) {
    compared.advice = fmt::format("its median passes, but some launches are slow, and total time is up {:.1f}%",
                                  100 * compared.total_ratio.value_or(1) - 100);
  }
  if (before.variant != after.variant && before.variant != after.former_variant) { return; }
  compared.work_moved =
      heed_moved_work(compared, {sampled.old_s, steps_s(before)}, {sampled.new_s, steps_s(after)}, sampled.threshold);
  if (compared.work_moved && compared.verdict == verdict::undecided) {
    compared.advice = "its launch gained less than its `before_each` and `collect` lost";
  }
}

void case_timing::time_alone(std::size_t side) {
  record(side,
         sample({side}, [&](const sampling_rules& rules) { return sample_alone(*this, side, rules); }).new_samples_s);
}

void case_timing::time_heat(const std::vector<std::size_t>& sides, heat_kind kind) {
  const heat_times sampled =
      sample(sides, [&](const sampling_rules& rules) { return sample_heat(*this, sides, rules, kind); });
  result_->threshold = sampled.threshold;
  for (std::size_t entrant = 0; entrant < sides.size(); ++entrant) {
    record(sides[entrant], sampled.samples_s[entrant]);
  }
}

/// A side that was timed in some other way has been traced once at most, which is too rough to explain a difference.
void case_timing::trace_some_more(std::size_t side) {
  timed_side& timed = sides_.at(side);
  constexpr std::size_t samples_for_each = 40;
  const std::size_t count = std::min<std::size_t>((timed.launches.size() - timed.paid_for) / samples_for_each, 8);
  if (!can_trace(side) || timed.in_use.style == timing_style::traced || count == 0) { return; }
  timed.paid_for = timed.launches.size();
  timed.was_traced = true;
  launches_->launch(side, static_cast<int>(count), launch_kind::plain, {timing_style::traced, timed.own.hold_s});
  take_times(side);
  launches_->inspect();
  last_launched_ = side;
}

/// A launch that is too long to be worth repeating for the trace is traced here, where only a rough time is needed.
pacing case_timing::fresh_pacing(std::size_t side) const {
  const timed_side& timed = sides_.at(side);
  return can_trace(side) && !timed.was_traced ? pacing{timing_style::traced, timed.own.hold_s} : timed.in_use;
}

void case_timing::list_work(std::size_t side) {
  if (!can_trace(side)) { return; }
  launched_list& listed = result_->sides[side].launched = launches_->ask_side(side, protocol::list_work{}).work;
  for (auto& work : listed) { work.name = demangled(work.name); }
}

double case_timing::take_first(std::size_t side) {
  last_launched_ = side;
  return timers_.corrected(take_times(side).front().seconds, fresh_pacing(side).style);
}

bool case_timing::was_quick_at_first_again(std::size_t side) {
  return is_slow_at_first(sides_.at(side).first_s, take_first(side), pacing_of(side).style);
}

bool case_timing::was_slow_at_first(std::size_t side) {
  const timing_style style = pacing_of(side).style;
  const double first_s = sides_.at(side).first_s = take_first(side);
  // The new inputs may simply be harder, so it must also be slow beside a second launch on them.
  return is_slow_at_first(first_s, sides_.at(side).typical_s, style) &&
         is_slow_at_first(first_s, time({side}).front(), style);
}

}  // namespace kduel
