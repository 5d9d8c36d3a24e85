#include "common.hpp"

#include <kduel/result/baseline.hpp>
#include <kduel/result/file.hpp>
#include <kduel/run/environment.hpp>
#include <kduel/sweep/quantities.hpp>

#include <future>

namespace kduel::cli {

exit_code compare(const arguments& given) {
  const report_format format = format_of(given);
  const auto threshold = parsed("--threshold", given.threshold, parse_threshold);
  check_output(given, given.files);

  auto loading = std::async(std::launch::async, load_result, given.files[1]);  // parsing is most of this command's time
  const result baseline = load_result(given.files[0]);
  result current = loading.get();
  require_usable_baseline(baseline, given.files[0], current.environment, given.any_gpu);

  result compared = compare_results(baseline, std::move(current), threshold);
  compared.command = describe_command(given.typed);
  if (!given.output.empty()) { replace_file(given.output, serialize(compared)); }
  return conclude(compared, format);
}

}  // namespace kduel::cli
