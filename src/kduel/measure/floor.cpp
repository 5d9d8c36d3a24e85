#include <kduel/measure/floor.hpp>

#include <kduel/measure/pacing.hpp>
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
  const double first_s = launch({})->seconds;
  pacing how;
  if (on.queue() != nullptr) {
    how = find_pacing(mode.timer, [&](pacing tried) {
      const auto timed = launch(tried);
      times.read_trace();
      return *timed;
    });
  }
  constexpr double most_s = 0.002;  // a long floor is steady, so a few launches tell it
  std::vector<std::shared_ptr<launch_time>> launches(static_cast<std::size_t>(std::clamp(most_s / first_s, 3.0, 15.0)));
  for (auto& one : launches) { one = launch(how); }
  times.read_trace();
  std::vector<double> samples(launches.size());
  std::ranges::transform(launches, samples.begin(), [](const auto& one) { return one->seconds; });
  floor.seconds = floor.timers.corrected(median(samples), how.style);
  return floor;
}

}  // namespace kduel
