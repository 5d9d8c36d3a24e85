// Many stored results as one series of times for each case and side.
#pragma once

#include <kduel/result/result.hpp>
#include <kduel/stats/steps.hpp>

namespace kduel {

/// The code that a time was taken on.
struct trend_origin {
  std::string title;  // its commit, shortened, or else the name of its result
  std::string commit_date;
};

/// The little of a result that a trend needs, so that a thousand of them fit in memory.
struct trend_point {
  struct timing {
    case_id id;
    std::string label;
    double threshold = 0;
    double seconds = 0;
    trend_origin origin;
  };

  kduel::environment environment;
  std::map<std::string, named_values> axis_defaults;
  std::vector<timing> timings;
};

trend_point point_of(const std::string& name, result stored);

struct trend_series {
  case_id id;
  std::string label;
  double threshold = 0;
  std::vector<std::size_t> points;  // those that timed it
  std::vector<double> times_s;      // by the dates of the side's own commits
  strings titles;                   // one for each time
  std::vector<level_step> steps;
};

struct trend {
  std::vector<trend_point> points;  // in order, and without their timings
  std::vector<trend_series> series;
};

/// Fails as bad input if the results come from different GPUs, unless `any_gpu`.
trend make_trend(std::vector<trend_point> points, std::optional<double> threshold, bool any_gpu);

}  // namespace kduel
