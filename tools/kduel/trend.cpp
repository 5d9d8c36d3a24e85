// `kduel trend`: stored results over time, and the places where they changed.
#include "common.hpp"

#include <kduel/base/console.hpp>
#include <kduel/base/parallel.hpp>
#include <kduel/report/trend.hpp>
#include <kduel/result/file.hpp>

namespace kduel::cli {

exit_code trend(const arguments& given) {
  const report_format format = format_of(given);
  const auto threshold = parsed("--threshold", given.threshold, parse_threshold);
  check_output(given, given.files);
  std::vector<trend_point> points(given.files.size());
  for_each_in_parallel(points.size(), usable_cores(),
                       [&](std::size_t at) { points[at] = point_of(given.files[at], load_result(given.files[at])); });
  const auto found = make_trend(std::move(points), threshold, given.any_gpu);
  if (found.series.empty()) { fail_input("none of these results has a time"); }
  deliver(given, [&](bool colour) { return render_trend(found, format, colour); });
  return exit_code::fine;
}

}  // namespace kduel::cli
