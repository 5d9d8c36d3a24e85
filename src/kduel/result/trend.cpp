#include <kduel/result/trend.hpp>

#include <kduel/result/match.hpp>

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace kduel {

namespace {
/// By a date that all of them have, or else as they were given. Dates are in UTC, so they sort as text.
void put_in_order(std::vector<trend_point>& points) {
  for (const auto date : {&environment::date, &environment::commit_date}) {
    const auto of = [&](const trend_point& point) -> const std::string& { return point.environment.*date; };
    if (std::ranges::none_of(points, &std::string::empty, of)) { std::ranges::stable_sort(points, {}, of); }
  }
}

/// Older files date only the run as a whole.
trend_origin origin_of(const side_result& side, const environment& run, const std::string& name) {
  const std::string& commit = side.commit.empty() ? run.commit : side.commit;
  return {commit.empty() ? name : commit.substr(0, 12) + (commit.ends_with("-dirty") ? "-dirty" : ""),
          side.commit.empty() ? run.commit_date : side.commit_date};
}

/// A side may come from another revision or repository than its run does.
void fill_in(trend_series& series, std::vector<std::pair<trend_origin, double>> times) {
  const auto date_of = [](const auto& time) -> const std::string& { return time.first.commit_date; };
  if (std::ranges::none_of(times, &std::string::empty, date_of)) { std::ranges::stable_sort(times, {}, date_of); }
  for (auto& [origin, seconds] : times) {
    series.titles.push_back(std::move(origin.title));
    series.times_s.push_back(seconds);
  }
}
}  // namespace

trend_point point_of(const std::string& name, result stored) {
  trend_point point{std::move(stored.environment), std::move(stored.axis_defaults)};
  for (const auto& one : stored.cases) {
    for (const auto& side : one.sides) {
      if (side.status != side_status::ok || side.median_s.value_or(0) <= 0 || is_twin(side)) { continue; }
      point.timings.push_back(
          {one.id, name_of_side(side.label), one.threshold, *side.median_s, origin_of(side, point.environment, name)});
    }
  }
  return point;
}

trend make_trend(std::vector<trend_point> points, std::optional<double> threshold, bool any_gpu) {
  put_in_order(points);
  case_matcher matcher;
  const environment* with_gpu = &points.front().environment;
  for (std::size_t left = points.size(); left > 0; --left) {
    const trend_point* point = &points[left - 1];
    matcher.learn_defaults(point->axis_defaults);
    if (!any_gpu) { require_same_gpu(*with_gpu, point->environment); }
    if (with_gpu->gpu.empty()) { with_gpu = &point->environment; }
  }
  trend made;
  std::unordered_map<std::string, std::size_t> positions;
  std::unordered_map<std::size_t, std::vector<std::pair<trend_origin, double>>> times;  // by series
  for (std::size_t number = 0; number < points.size(); ++number) {
    std::unordered_map<std::string, int> namesakes;  // other tools allow them, and they match in order
    for (auto& [id, label, its_threshold, seconds, origin] : std::exchange(points[number].timings, {})) {
      const std::string key = fmt::format("{}:{}{}", label.size(), label, matcher.key(id));
      const auto [position, is_new] =
          positions.emplace(fmt::format("{} {}", namesakes[key]++, key), made.series.size());
      trend_series& series = is_new ? made.series.emplace_back(trend_series{id, label}) : made.series[position->second];
      series.threshold = threshold.value_or(its_threshold);
      series.points.push_back(number);
      times[&series - made.series.data()].emplace_back(std::move(origin), seconds);
    }
  }
  for (auto& [position, own] : times) {
    trend_series& series = made.series[position];
    fill_in(series, std::move(own));
    series.steps = find_steps(series.times_s, {series.threshold, made.series.size()});
  }
  made.points = std::move(points);
  return made;
}

}  // namespace kduel
