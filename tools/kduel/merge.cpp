#include "common.hpp"

#include <kduel/base/console.hpp>
#include <kduel/base/parallel.hpp>
#include <kduel/judge/judge.hpp>
#include <kduel/result/file.hpp>
#include <kduel/result/merge.hpp>

namespace kduel::cli {

exit_code merge(const arguments& given) {
  const report_format format = format_of(given);
  check_output(given, {});  // it may be an input: that is how a baseline grows
  std::vector<named_result> inputs(given.files.size());
  for_each_in_parallel(inputs.size(), std::min<std::size_t>(usable_cores(), 2),
                       [&](std::size_t i) { inputs[i] = {given.files[i], load_result(given.files[i])}; });

  result merged = merge_results(std::move(inputs), {given.any_gpu, given.any_build});
  if (given.as_gate) { merged.activity = activity::gate; }
  merged.waivers.removed |= given.allow_removed;
  merged.waivers.added |= given.allow_new;
  replace_file(given.output, serialize(merged));
  if (given.as_gate) { return conclude(merged, format); }
  for (const auto& notice : merged.notices) { tell(notice); }
  if (merged.gaps) { tell(merged.gaps->text()); }
  if (const outcome judged = judge(merged); merged.complete && !judged.problems.empty()) {
    tell(judged.problems.front().text);
  }
  tell(fmt::format("{} has {} cases{}", given.output, merged.cases.size(),
                   merged.complete ? "" : ", and is incomplete, so it will pass no gate"));
  return exit_code::fine;
}

}  // namespace kduel::cli
