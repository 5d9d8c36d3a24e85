#include "common.hpp"

#include <kduel/base/console.hpp>
#include <kduel/judge/judge.hpp>
#include <kduel/sweep/cases.hpp>

namespace kduel::cli {

namespace {
bool is_users_work(const fs::path& file) {
  if (std::error_code absent; is_stream(file) || !fs::is_regular_file(file, absent)) { return false; }
  if (contains({".cu", ".cuh", ".cpp", ".cc", ".cxx", ".h", ".hpp", ".so", ".a", ".npy"}, file.extension().string())) {
    return true;
  }
  try {
    const sweep read = load_sweep(file);
    return !read.workload.empty() || !read.new_sides.empty() || !is_bundled(read.build);
  } catch (const failure&) { return false; }
}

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
  return given.command == subcommand::run ? effort{} : default_soak;
}
}  // namespace

report_format format_of(const arguments& given) { return parse_name<report_format>("format", given.format); }

revisions revisions_of(const arguments& given) {
  // An unset variable in a CI script must not turn a gate between revisions into something else.
  if (given.old_revision == "" || given.new_revision == "") {
    fail_input("{} need a revision, and got an empty one",
               given.command == subcommand::bisect ? "--good and --bad" : "--old and --new");
  }
  return {given.old_revision.value_or(""), given.new_revision.value_or("")};
}

axis_set chosen_axes(const arguments& given) {
  axis_set chosen;
  for (const auto& option : given.axes) {
    axis_values axis = parse_axis_option(option);
    if (chosen.find(axis.name) != nullptr) {
      axis.where.refuse("this axis is given twice; list its values with commas");
    }
    chosen.axes.push_back(std::move(axis));
  }
  return chosen;
}

session_options session_options_of(const arguments& given) {
  refuse_contradictions(given);
  session_options options{.sweeps = {given.files.begin(), given.files.end()},
                          .revisions = revisions_of(given),
                          .device = given.device,
                          .build_cost = given.build_cost,
                          .dry_run = given.dry_run,
                          .cliff_axis = given.cliff_axis,
                          .activity = given.command == subcommand::run ? activity::run : activity::gate,
                          .arguments = given.typed};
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

void check_output(const arguments& given, const strings& protected_files) {
  if (given.output.empty()) { return; }
  for (const auto& file : protected_files) {
    if (same_file(given.output, file)) { fail_input("-o names {}, which is an input and would be lost", file); }
  }
  if (is_users_work(given.output)) {
    fail_input("-o names {}, which is a source or a sweep and would be lost", given.output);
  }
  require_writable(given.output);
}

void deliver(const arguments& given, const std::function<std::string(bool)>& render) {
  if (given.output.empty()) {
    print(render(wants_colour()));
  } else {
    replace_file(given.output, render(false));
  }
}

exit_code conclude(const result& whole, report_format format) {
  print(render_report(whole, format, wants_colour()));
  const outcome judged = judge(whole);
  if (!judged.problems.empty()) {
    const std::size_t others = judged.problems.size() - 1;
    tell(judged.problems.front().text + (others == 0 ? "" : fmt::format(" (and {} more)", others)));
  }
  return judged.code;
}

}  // namespace kduel::cli
