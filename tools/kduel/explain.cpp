// `kduel explain`: which kernel of one comparison changed, and why.
#include "common.hpp"

#include <kduel/base/console.hpp>
#include <kduel/compile/folders.hpp>
#include <kduel/drive/environment.hpp>
#include <kduel/drive/sweeps.hpp>
#include <kduel/explain/explanation.hpp>
#include <kduel/explain/focus.hpp>
#include <kduel/judge/wording.hpp>
#include <kduel/report/formats.hpp>
#include <kduel/result/file.hpp>

namespace kduel::cli {

namespace {
using report::row;

void require_usable(const arguments& given) {
  if (format_of(given) > report_format::html) {
    fail_input("an explanation has no {} format; use table, md or html", given.format);
  }
  for (const auto& file : given.files) {
    if (is_stream(file)) { fail_input("explain reads {} more than once, so it must be a file", file); }
  }
  check_output(given, given.files);
  if (given.ncu_report.empty()) { return; }
  if (!given.ncu_report.ends_with(".ncu-rep")) { fail_input("--ncu-report: the name must end in .ncu-rep"); }
  require_writable(given.ncu_report);
}

result run_as(const arguments& given, const explain::focus& wanted) {
  session_options options = session_options_of(given);
  options.activity = activity::run;
  options.wants_only_the_worst = true;
  return explain::run_focused(options, wanted);
}

/// kduel itself, made to launch only the two sides of the row.
strings profiled_command(const arguments& given, const row& compared) {
  strings words{own_program(),
                "explain",
                "--profiled-case=" + explain::digest_of_case(compared.owner->id),
                "--side=" + compared.side->label,
                "--reference=" + given.reference,
                fmt::format("--device={}", given.device),
                "--soak=2",        // the first launch may compile or tune
                "--timeout=600"};  // ncu runs each kernel about ten times
  for (const auto& [option, text] : {std::pair("--old=", given.old_revision), std::pair("--new=", given.new_revision),
                                     std::pair("--seed=", given.seed)}) {
    if (text) { words.push_back(option + *text); }
  }
  for (const auto& axis : given.axes) { words.push_back("--axis=" + axis); }
  for (const auto& file : given.files) { words.push_back(fs::absolute(file)); }
  return words;
}

explain::profile profile_of(const arguments& given, const row& compared) {
  explain::profile_request request{profiled_command(given, compared), compared.side->launched,
                                   explain::functions_to_profile(compared),
                                   compared.owner->id.timing.cache == cache_mode::cold};
  if (request.functions.empty()) { return {}; }
  std::ranges::copy(compared.old_side()->launched, std::back_inserter(request.kernels));
  const cache_folder cache;
  request.file = given.ncu_report.empty() ? cache.entry("profiles", unique_id().substr(0, 8)) / "both.ncu-rep"
                                          : fs::absolute(given.ncu_report);
  tell("reading the counters of " + join(request.functions, " and "));
  explain::profile taken = explain::take_profile(request);
  explain::add_machine_code(taken, compared);
  return taken;
}

void show(const arguments& given, const report::document& told) {
  deliver(given, [&](bool colour) {
    switch (format_of(given)) {
      case report_format::md: return report::render_markdown(told, describe_command(given.typed));
      case report_format::html: return report::render_html(told, "");
      default: return report::render_terminal(told, colour);
    }
  });
}

exit_code explain_measured(const arguments& given, const result& measured, const std::string& remark) {
  const outcome judged = judge(measured);
  const auto worst = explain::worst_row(measured, "", {});
  if (!worst) {
    const exit_code code = conclude(measured, format_of(given));
    if (code == exit_code::fine) {
      fail_unmeasured("no side was compared with another, so there is nothing to explain");
    }
    return code;
  }
  report::document told = explain::explanation_of(*worst, profile_of(given, *worst));
  if (!remark.empty()) { told.about = {{.title = "Measured again", .lines = {{remark}}}}; }
  for (const auto& problem : judged.problems) {
    if (told.problems.empty()) { told.problems = {{.title = "Problems"}}; }
    told.problems.front().lines.push_back({problem.text, report::tone::bad});
  }
  show(given, told);
  return judged.code;
}

/// Fills in what the user left out from the command that made the result. Nothing else is taken from that command.
void take_from_command(arguments& given, const std::string& command, const case_id& id) {
  strings words = split_shell_words(command);
  const auto is_help = [](const std::string& word) { return word == "-h" || word == "--help"; };
  if (words.size() < 2 || !contains({"run", "gate"}, words[1]) || std::ranges::any_of(words, is_help)) { return; }
  std::vector<char*> pointers(words.size());
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  arguments then;
  try {
    then = parse_arguments(static_cast<int>(pointers.size()), pointers.data()).value_or(then);
  } catch (const failure&) { return; }  // another release wrote it
  if (given.files.empty()) { given.files = then.files; }
  for (const auto option :
       {&arguments::old_revision, &arguments::new_revision, &arguments::seed, &arguments::threshold}) {
    if (!(given.*option)) { given.*option = then.*option; }
  }
  if (then.reference == "new") { given.reference = then.reference; }
  given.axes = then.axes;
  if (const value* found = find_value(id.axes, then.cliff_axis)) {
    std::erase_if(given.axes, [&](const std::string& axis) { return axis.starts_with(then.cliff_axis + "="); });
    given.axes.push_back(then.cliff_axis + "=" + to_string(*found));
  }
}

/// The result only chooses the comparison. It is timed again, since the code may have changed since.
exit_code explain_stored(arguments given, const std::string& file) {
  const result stored = load_result(file);
  const auto worst = explain::worst_row(stored, given.side, selection_of(chosen_axes(given)));
  if (!worst) {
    fail_input("{} has no comparison{}", file,
               given.side.empty() && given.axes.empty() ? "" : " that --side and -a allow");
  }
  const auto settle = [&](const std::string& why) {
    show(given, explain::explanation_of(*worst, {.why_none = why}));
    return exit_code::fine;
  };
  const bool lacks_trace =
      worst->side->launched.empty() && !stored.environment.gpu.empty() && worst->compared->verdict != verdict::same;
  if (!lacks_trace && explain::functions_to_profile(*worst).empty()) { return settle(""); }
  if (worst->is_stored() && !given.old_revision) {
    return settle("a baseline has no code to run. Give its revision with --old");
  }

  std::erase(given.files, file);
  take_from_command(given, stored.command, worst->owner->id);
  const auto is_there = [](const std::string& sweep) { return !is_stream(sweep) && fs::is_regular_file(sweep); };
  if (given.files.empty() || !std::ranges::all_of(given.files, is_there)) {
    return settle("the result's sweep was not found here. Name it: kduel explain SWEEP RESULT");
  }
  tell(fmt::format("running one case of {} again", join(given.files, " and ")));
  result measured;
  try {
    measured = run_as(given, {explain::digest_of_case(worst->owner->id), worst->side->label});
  } catch (const failure& problem) {
    if (problem.code() != exit_code::not_measured) { throw; }
    return settle(problem.what());
  }
  if (measured.cases.empty()) { return settle("the sweep no longer has this case"); }
  return explain_measured(given, measured,
                          fmt::format("In {}, {} was {}. What follows is from the code as it is now.", file,
                                      worst->side->label, pace_against(worst->compared->speedup, worst->against())));
}
}  // namespace

exit_code explain_difference(const arguments& given) {
  require_usable(given);
  catch_interrupts();
  if (!given.profiled_case.empty()) {
    arguments profiling = given;
    profiling.profile = true;
    return conclude(run_as(profiling, {given.profiled_case, given.side}), report_format::table);
  }
  strings results;
  std::ranges::copy_if(given.files, std::back_inserter(results),
                       [](const std::string& file) { return is_own_result(file); });
  if (results.size() > 1) { fail_input("explain takes one result; `kduel compare` makes one of two"); }
  return results.empty() ? explain_measured(given, run_as(given, {"", given.side}), "")
                         : explain_stored(given, results.front());
}

}  // namespace kduel::cli
