#include <kduel/drive/suite_program.hpp>

#include <kduel/base/clock.hpp>
#include <kduel/compile/libraries.hpp>
#include <kduel/compile/variables.hpp>
#include <kduel/result/import/import.hpp>

#include <cmath>
#include <set>

namespace kduel {

namespace {
/// Many short runs tell more than few long ones, since processes differ more than iterations do.
constexpr const char* quick_settings = "--benchmark_min_time=0.01";

/// A POSIX extended expression for these names and no others.
std::string filter_for(const strings& names) {
  strings escaped;
  for (const auto& name : names) {
    std::string& text = escaped.emplace_back();
    for (const char c : name) {
      if (std::string_view(".[\\()*+?{|^$").find(c) != std::string_view::npos) { text += '\\'; }
      text += c;
    }
  }
  return "--benchmark_filter=^(" + join(escaped, "|") + ")$";
}

std::string last_words(const process_result& ran) {
  const strings lines = split(ran.err, '\n');
  return "the program " + ran.ending + because(lines.empty() ? "" : lines.back().substr(0, 300));
}
}  // namespace

suite_program::suite_program(const located_build& side, const strings& arguments, const cache_folder& cache,
                             double timeout_s)
    : command_{{side.spec.module, quick_settings},
               side.spec.folder,
               make_loadable(side.spec.module, side, cache).environment,
               std::chrono::seconds(std::llround(std::ceil(timeout_s)))},
      output_(cache.new_scratch() / "run.json") {
  command_.environment.push_back("PWD=" + side.spec.folder.string());
  for (const auto& argument : arguments) { command_.arguments.push_back(follow_text(argument, side)); }
  const process_result listed = start({"--benchmark_list_tests=true"});
  if (!listed.succeeded()) {
    fail_unmeasured("the suite of {} cannot be listed: {}", side.origin(), last_words(listed));
  }
  std::set<std::string> seen;
  for (const auto& line : split(listed.out, '\n')) {
    if (seen.insert(line).second) { names_.push_back(line); }
  }
}

process_result suite_program::start(const strings& options) const {
  command whole = command_;
  whole.arguments.insert(whole.arguments.end(), options.begin(), options.end());
  return run_process(whole);
}

suite_program::attempt suite_program::try_once(const strings& names) const {
  fs::remove(output_);
  const double begun = seconds_now();
  const process_result ran =
      start({filter_for(names), "--benchmark_out=" + output_.string(), "--benchmark_out_format=json"});
  if (!ran.succeeded()) {
    const bool is_late = seconds_now() - begun >= static_cast<double>(command_.limit.count());
    return {{}, is_late ? side_status::timeout : side_status::error, last_words(ran)};
  }
  if (ran.err.find("Failed to match any benchmarks") != std::string::npos) { return {}; }
  result written;
  try {
    written = import_result(read_file(output_), output_);
  } catch (const std::exception&) {
    return {{}, side_status::error, "the program ended without a whole Google Benchmark report"};
  }
  attempt made;
  for (auto& one : written.cases) {
    if (!contains(names, one.id.workload)) {
      fail_unmeasured("the suite ran {}, which --benchmark_filter did not ask for", one.id.workload);
    }
    made.found[one.id.workload].push_back(std::move(one.sides.front()));
  }
  return made;
}

suite_program::readings suite_program::run(const strings& names) {
  if (names.empty()) { return {}; }
  const bool fits = names.size() <= most_in_time_;
  attempt whole = fits ? try_once(names) : attempt{.status = side_status::timeout};
  if (whole.status == side_status::ok) { return std::move(whole.found); }
  if (names.size() > 1) {
    const double begun = seconds_now();
    const auto middle = names.begin() + std::ssize(names) / 2;
    readings found = run({names.begin(), middle});
    found.merge(run({middle, names.end()}));
    const auto is_culprit = [](const auto& named) { return named.second.front().status > side_status::skipped; };
    if (std::ranges::any_of(found, is_culprit)) { return found; }
    const bool is_just_long = seconds_now() - begun > static_cast<double>(command_.limit.count()) / 2;
    if (!fits || (whole.status == side_status::timeout && is_just_long)) {
      most_in_time_ = std::min(most_in_time_, names.size() - 1);
      return found;
    }
    // A crash or a hang counts although it does not come again.
    whole.message += fmt::format(" (in a run of {} benchmarks, none of which failed apart)", names.size());
  }
  for (const auto& name : names) { whole.found[name] = {{.status = whole.status, .message = whole.message}}; }
  return std::move(whole.found);
}

}  // namespace kduel
