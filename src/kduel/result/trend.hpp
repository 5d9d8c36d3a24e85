// Many stored results as one series of times for each case and side.
#pragma once

#include <kduel/result/result.hpp>
#include <kduel/stats/steps.hpp>

namespace kduel {

/// The little of a result that a trend needs, so that a thousand of them fit in memory.
struct trend_point {
  struct timing {
    case_id id;
    std::string label;
    double threshold = 0;
    double seconds = 0;
  };

  std::string name;  // its file's
  kduel::environment environment;
  std::map<std::string, named_values> axis_defaults;
  std::vector<timing> timings;

  /// Its commit, shortened, or else its name.
  [[nodiscard]] std::string title() const;
};

trend_point point_of(std::string name, result stored);

struct trend_series {
  case_id id;
  std::string label;
  double threshold = 0;
  std::vector<std::size_t> points;  // those that timed it
  std::vector<double> times_s;
  std::vector<level_step> steps;
};

struct trend {
  std::vector<trend_point> points;  // by the dates of their commits, and without their timings
  std::vector<trend_series> series;
};

/// Fails as bad input if the results come from different GPUs, unless `any_gpu`.
trend make_trend(std::vector<trend_point> points, std::optional<double> threshold, bool any_gpu);

}  // namespace kduel
