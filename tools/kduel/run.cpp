// `kduel run` and `kduel gate`, which differ only in what counts as failure.
#include "common.hpp"

#include <kduel/base/console.hpp>
#include <kduel/drive/suite.hpp>
#include <kduel/result/baseline.hpp>
#include <kduel/result/file.hpp>

namespace kduel::cli {

namespace {
void list_cases(const std::vector<planned_case>& cases) {
  std::string text;
  for (const auto& planned : cases) {
    strings sides;
    for (const auto& side : planned.sides) {
      const std::string state =
          side.status == side_status::ok ? "" : fmt::format(" ({}: {})", name_of(side.status), side.message);
      sides.push_back(side.label + (side.role == side_role::old_side ? " (old)" : "") + state);
    }
    text += printable(fmt::format("{}: {}", planned.id.title(), join(sides, ", "))) + "\n";
  }
  print(text);
  tell(fmt::format("{} case{}", cases.size(), cases.size() == 1 ? "" : "s"));
}

exit_code run_suite(const arguments& given, session_options options, matched_sweep matched) {
  if (given.resume || given.soak) { fail_input(R"(a sweep with a "suite" cannot take --resume or --soak)"); }
  suite_duel running(std::move(options), std::move(matched));
  if (given.dry_run) {
    for (const auto& name : running.titles()) { print(printable(name) + "\n"); }
    return exit_code::fine;
  }
  result whole = running.start();
  whole.waivers = {given.allow_removed, given.allow_new};
  running.measure_cases(whole);
  journal kept(given.output, false, whole);
  kept.finish(whole, judge(whole).code);
  return conclude(whole, format_of(given));
}
}  // namespace

exit_code run_sweeps(const arguments& given) {
  const report_format format = format_of(given);
  strings inputs = given.files;
  if (given.baseline) { inputs.push_back(*given.baseline); }
  check_output(given, inputs);
  const auto baseline = given.baseline ? std::optional(load_result(*given.baseline)) : std::nullopt;

  catch_interrupts();
  session_options options = session_options_of(given);
  options.baseline = baseline ? &*baseline : nullptr;
  auto sweeps = sweeps_of(options);
  if (const auto suite = std::ranges::find_if(sweeps, [](const auto& one) { return one.swept.suite.has_value(); });
      suite != sweeps.end()) {
    return run_suite(given, std::move(options), std::move(*suite));
  }
  session running(std::move(options), std::move(sweeps));
  if (given.command == subcommand::gate && !baseline && !given.check_only && !running.has_old_sides()) {
    fail_input(R"(a gate needs something to compare with: "old" in the sweep, --old REV or --baseline FILE)");
  }
  if (given.dry_run) {
    list_cases(running.plan().cases);
    running.require_built();
    return exit_code::fine;
  }

  result whole = running.start();
  whole.waivers = {given.allow_removed, given.allow_new};
  if (baseline) { require_usable_baseline(*baseline, *given.baseline, whole.environment, given.any_gpu); }
  journal kept(given.output, given.resume, whole);
  try {
    running.measure_builds(whole);
    kept.begin(whole);
    running.measure_cases(kept, whole);
    if (baseline) { hold_against_baseline(whole, *baseline, running.plan().elsewhere); }
    kept.finish(whole, judge(whole).code);
  } catch (...) {
    whole.complete = false;
    kept.abandon(whole);
    throw;
  }
  return conclude(whole, format);
}

}  // namespace kduel::cli
