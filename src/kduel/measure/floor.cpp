#include <kduel/measure/floor.hpp>

#include <kduel/stats/order.hpp>

namespace kduel {

floor_time measure_floor(machine& on, stopwatch& times, timing_mode mode, regions read, regions written) {
  floor_time floor{.timers = times.calibrate(mode.timer)};
  for (const regions moved : {read, written}) {
    for (const region one : moved) { floor.bytes += one.bytes; }
  }
  const auto launch = [&](pacing how) {
    if (mode.cache == cache_mode::cold) { on.flush_cache(); }
    return times.time([&] { on.stream_through(read, written); }, how);
  };
  // Its kernel may have any number of blocks, and waits for nothing.
  const bool has_events = on.queue() != nullptr && mode.timer != timer_mode::wall;
  const timing_style style = has_events ? timing_style::by_events : timing_style::from_call;
  launch({timing_style::untimed});
  std::vector<double> samples;
  constexpr double most_s = 0.002;  // a long floor is steady, so a few launches tell it
  for (const double end = seconds_now() + most_s; samples.size() < 3 || (samples.size() < 15 && seconds_now() < end);) {
    samples.push_back(launch({style})->seconds);
  }
  floor.seconds = floor.timers.corrected(median(samples), style);
  return floor;
}

}  // namespace kduel
