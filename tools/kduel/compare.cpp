#include "common.hpp"

#include <kduel/drive/environment.hpp>
#include <kduel/drive/sweeps.hpp>
#include <kduel/result/baseline.hpp>
#include <kduel/result/file.hpp>
#include <kduel/result/select.hpp>
#include <kduel/sweep/quantities.hpp>

#include <future>

namespace kduel::cli {

exit_code compare(const arguments& given) {
  const report_format format = format_of(given);
  const auto threshold = parsed("--threshold", given.threshold, parse_threshold);
  const selection chosen = selection_of(chosen_axes(given));
  check_output(given, given.files);

  auto loading = std::async(std::launch::async, load_result, given.files[1]);  // parsing is most of this command's time
  result baseline = load_result(given.files[0]);
  result current = loading.get();
  require_usable_baseline(baseline, given.files[0], current.environment, given.any_gpu);
  keep_selected(baseline, current, chosen);

  result compared = compare_results(baseline, std::move(current), threshold);
  compared.waivers.removed = given.allow_removed;
  compared.command = describe_command(given.typed);
  if (!given.output.empty()) { replace_file(given.output, serialize(compared)); }
  return conclude(compared, format);
}

}  // namespace kduel::cli
