// `kduel run` and `kduel gate`, which differ only in what counts as failure.
#include "common.hpp"

#include <kduel/base/console.hpp>
#include <kduel/drive/session.hpp>
#include <kduel/result/baseline.hpp>
#include <kduel/result/file.hpp>

namespace kduel::cli {

namespace {
void refuse_contradictions(const arguments& given) {
  const bool untimed = given.check_only || given.profile;
  if (given.check_only && given.profile) { fail_input("give --check-only or --profile, not both"); }
  if (untimed && (given.baseline || !given.cliff_axis.empty())) {
    fail_input("--baseline and --find-cliff need timings");
  }
  if (given.resume && given.output.empty()) { fail_input("--resume needs the -o of the run that it is to go on with"); }
  if (given.shard && !given.cliff_axis.empty()) {
    fail_input("--find-cliff needs neighbouring cases, which --shard splits up");
  }
}

effort soak_of(const arguments& given) {
  if (given.soak) { return {static_cast<std::size_t>(*given.soak)}; }
  return given.command == subcommand::gate ? default_soak : effort{};
}

session_options options_of(const arguments& given, const std::optional<result>& baseline) {
  refuse_contradictions(given);
  session_options options{.sweeps = {given.files.begin(), given.files.end()},
                          .revisions = revisions_of(given),
                          .device = given.device,
                          .build_cost = given.build_cost,
                          .dry_run = given.dry_run,
                          .cliff_axis = given.cliff_axis,
                          .activity = given.command == subcommand::gate ? activity::gate : activity::run,
                          .arguments = given.typed,
                          .baseline = baseline ? &*baseline : nullptr};
  options.cases = {chosen_axes(given),
                   parsed("--threshold", given.threshold, parse_threshold),
                   parsed("--seed", given.seed, parse_seed),
                   parsed("--budget", given.budget, parse_seconds),
                   parsed("--timeout", given.timeout, parse_seconds),
                   parse_name<side_role>("--reference", given.reference) == side_role::new_side,
                   given.check_only ? depth::checked : (given.profile ? depth::profiled : depth::timed),
                   soak_of(given)};
  if (given.shard) {
    options.shard = place::option("--shard").blame([&] { return parse_shard(*given.shard); });
  }
  return options;
}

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
}  // namespace

exit_code run_sweeps(const arguments& given) {
  const report_format format = format_of(given);
  strings inputs = given.files;
  if (given.baseline) { inputs.push_back(*given.baseline); }
  check_output(given, inputs);
  const auto baseline = given.baseline ? std::optional(load_result(*given.baseline)) : std::nullopt;

  catch_interrupts();
  session running(options_of(given, baseline));
  if (given.command == subcommand::gate && !baseline && !given.check_only && !running.has_old_sides()) {
    fail_input(R"(a gate needs something to compare with: "old" in the sweep, --old REV or --baseline FILE)");
  }
  if (given.dry_run) {
    list_cases(running.plan().cases);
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
