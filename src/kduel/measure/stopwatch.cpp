#include <kduel/measure/stopwatch.hpp>

#include <kduel/base/clock.hpp>
#include <kduel/stats/order.hpp>

#include <stdexcept>
#include <utility>

namespace kduel {

namespace {
constexpr std::size_t calibration_launches = 80;

/// The work between each hold and its end mark. A hold with no mark was not to be traced.
std::vector<std::vector<activity_record>> launches_in(std::vector<activity_record> records) {
  using enum activity_record::kind;
  std::ranges::stable_sort(records, {}, &activity_record::start_ns);
  std::vector<std::vector<activity_record>> launches;
  auto opened = records.end();
  for (auto record = records.begin(); record != records.end(); ++record) {
    if (record->what == hold) { opened = record; }
    if (record->what == end_mark && opened != records.end()) {
      launches.emplace_back(std::exchange(opened, records.end()) + 1, record);
    }
  }
  return launches;
}

/// A launch lasts from its first start to its last end.
void fill_in(launch_time& timed, std::vector<activity_record> work) {
  std::uint64_t span_ns = 0;
  for (const auto& record : work) {
    span_ns = std::max(span_ns, record.end_ns - work.front().start_ns);
    timed.most_blocks = std::max(timed.most_blocks, static_cast<std::uint64_t>(volume(record.shape.grid)));
  }
  timed.seconds = static_cast<double>(span_ns) * 1e-9;
  timed.gaps = std::max<std::size_t>(work.size(), 1) - 1;
  timed.work = std::move(work);
}
}  // namespace

double with_usual_gaps(const launch_time& traced, double usual_gap_s) {
  // Single gaps scatter far more than their mean does.
  constexpr double most_in_one_gap_s = 1500e-9;
  constexpr double most_on_average_s = 600e-9;
  double excess_s = 0;
  double allowed_s = 0;
  std::uint64_t busy_until_ns = 0;
  for (const auto& record : traced.work) {
    if (busy_until_ns > 0 && record.start_ns > busy_until_ns && !record.is_in_graph) {
      const double over_s = static_cast<double>(record.start_ns - busy_until_ns) * 1e-9 - usual_gap_s;
      if (over_s >= -most_on_average_s && over_s <= most_in_one_gap_s) {
        excess_s += over_s;
        allowed_s += most_on_average_s;
      }
    }
    busy_until_ns = std::max(busy_until_ns, record.end_ns);
  }
  return traced.seconds - std::min(excess_s, allowed_s);
}

std::shared_ptr<launch_time> stopwatch::time(const action& launch, pacing how) {
  auto timed = std::make_shared<launch_time>();
  const bool is_held = queue_ != nullptr && how.style < timing_style::from_call;
  if (queue_ != nullptr && how.style != timing_style::untimed) {
    if (how.style != timing_style::traced) { read_trace(); }
    queue_->set_tracing(how.style == timing_style::traced);
  }
  if (queue_ != nullptr) { is_held ? queue_->hold(how.hold_s) : queue_->finish(); }
  const double start = seconds_now();
  launch();
  timed->seconds = timed->host_s = seconds_now() - start;
  if (is_held) {
    const auto [events_s, expired] =
        queue_->release(how.style == timing_style::traced ? event_scope::none : event_scope::every_stream);
    timed->seconds = events_s;
    timed->hold_expired = expired;
  } else if (queue_ != nullptr) {
    queue_->finish();
    timed->seconds = seconds_now() - start;
  }
  if (is_held && how.style == timing_style::traced) {
    queue_->mark_end();
    untraced_.push_back(timed);
  }
  return timed;
}

void stopwatch::read_trace() {
  if (untraced_.empty()) { return; }
  const auto waiting = std::exchange(untraced_, {});
  auto launches = launches_in(queue_->take_activity());
  if (launches.size() != waiting.size()) {
    throw std::runtime_error(R"(the trace lacks some launches; if another tool uses CUPTI, give "timer": "events")");
  }
  for (std::size_t i = 0; i < launches.size(); ++i) { fill_in(*waiting[i], std::move(launches[i])); }
}

void stopwatch::drop_trace() {
  if (!std::exchange(untraced_, {}).empty()) { queue_->take_activity(); }
}

std::vector<double> stopwatch::sorted_times(timing_style style, std::int64_t cycles_apart) {
  std::vector<std::shared_ptr<launch_time>> launches(calibration_launches);
  std::int64_t cycles = 0;
  for (auto& one : launches) {
    one = time([&] { queue_->spin(std::exchange(cycles, cycles + cycles_apart)); }, {style});
  }
  read_trace();
  std::vector<double> times(launches.size());
  std::ranges::transform(launches, times.begin(), [](const auto& one) { return one->seconds; });
  std::ranges::sort(times);
  return times;
}

/// The timer's tick, or the jitter of an empty launch if that is more. An H100 ticks every 32 ns, but its events notice
/// the end of a kernel only every 170 ns.
double stopwatch::measure_step(timing_style style) {
  const auto spread_out = sorted_times(style, 75);
  double tick = spread_out.back();
  for (std::size_t i = 1; i < spread_out.size(); ++i) {
    const double gap = spread_out[i] - spread_out[i - 1];
    if (gap > 4e-9) { tick = std::min(tick, gap); }  // converting to the host's clock moves a reading by a nanosecond
  }
  const auto alike = sorted_times(style, 0);
  constexpr double most_jitter = 500e-9;  // more is a disturbance, and no property of the timer
  return std::max(tick, std::min(alike[alike.size() - 5] - alike[4], most_jitter));
}

double stopwatch::measure_gap() {
  const auto spin_often = [&] {
    for (std::size_t i = 0; i < calibration_launches / 4; ++i) { queue_->spin(0); }
  };
  const auto timed = time(spin_often, {timing_style::traced, 20 * least_hold_s});
  read_trace();
  std::vector<double> gaps(timed->gaps);
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    gaps[i] =
        static_cast<double>(static_cast<std::int64_t>(timed->work[i + 1].start_ns - timed->work[i].end_ns)) * 1e-9;
  }
  return median(std::move(gaps));
}

const timer_facts& stopwatch::calibrate(timer_mode timer) {
  timer_facts& facts = facts_.at(static_cast<std::size_t>(timer));
  if (queue_ == nullptr || timer == timer_mode::wall || facts.event_step_s > 0) { return facts; }
  facts.event_step_s = measure_step(timing_style::by_events);
  const double every_stream_s = median(sorted_times(timing_style::by_events, 0));
  std::vector<double> wanted;
  if (timer == timer_mode::trace) {
    facts.trace_step_s = measure_step(timing_style::traced);
    facts.usual_gap_s = measure_gap();
    wanted = sorted_times(timing_style::traced, 0);
  }
  // `events` means two events on one stream. Watching every stream takes a little longer, which must not count.
  while (wanted.size() < calibration_launches) {
    queue_->hold(least_hold_s);
    queue_->spin(0);
    wanted.push_back(queue_->release(event_scope::own_stream).events_s);
  }
  facts.event_excess_s = std::max(every_stream_s - median(wanted), 0.0);
  return facts;
}

}  // namespace kduel
