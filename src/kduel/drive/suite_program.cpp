#include <kduel/drive/suite_program.hpp>

#include <kduel/base/clock.hpp>
#include <kduel/compile/libraries.hpp>
#include <kduel/compile/variables.hpp>

#include <cmath>

namespace kduel {

namespace {
bool has_failed(const suite_readings::value_type& named) {
  return std::ranges::any_of(named.second, [](const side_result& side) { return side.status > side_status::skipped; });
}

std::string last_words(const process_result& ran) {
  strings lines = split(trim(ran.err), '\n');
  // NVBench follows a CUDA error with a line that only names the call.
  if (lines.size() > 1 && lines.back().starts_with("Command: ")) { lines.pop_back(); }
  return "the program " + ran.ending + because(lines.empty() ? "" : lines.back().substr(0, 300));
}
}  // namespace

suite_program::suite_program(const located_build& side, const suite_spec& suite, const cache_folder& cache,
                             double timeout_s, std::optional<int> device)
    : tool_(suite.format == suite_format::google_benchmark ? google_benchmark_tool()
                                                           : nvbench_tool(suite.arguments, device)),
      command_{{side.spec.module},
               side.spec.folder,
               make_loadable(side.spec.module, side, cache).environment,
               std::chrono::seconds(std::llround(std::ceil(timeout_s)))},
      output_(cache.new_scratch() / "run.json") {
  command_.environment.push_back("PWD=" + side.spec.folder.string());
  for (const auto& argument : suite.arguments) { command_.arguments.push_back(follow_text(argument, side)); }
  listed_ = tool_->list([&](const strings& options) {
    process_result ran = start(options);
    if (!ran.succeeded()) { fail_unmeasured("the suite of {} cannot be listed: {}", side.origin(), last_words(ran)); }
    return std::move(ran.out);
  });
  for (const auto& id : listed_) { titles_.insert(id.title()); }
  const strings settings = tool_->quick_settings();
  command_.arguments.insert(command_.arguments.begin() + 1, settings.begin(), settings.end());
}

process_result suite_program::start(const strings& options) const {
  command whole = command_;
  whole.arguments.insert(whole.arguments.end(), options.begin(), options.end());
  return run_process(whole);
}

suite_program::attempt suite_program::try_once(const strings& titles) const {
  fs::remove(output_);
  const double begun = seconds_now();
  const process_result ran = start(tool_->options_for(titles, output_));
  if (!ran.succeeded()) {
    const bool is_late = seconds_now() - begun >= static_cast<double>(command_.limit.count());
    return {{}, is_late ? side_status::timeout : side_status::error, last_words(ran)};
  }
  auto found = tool_->read(titles, ran, output_);
  if (!found) { return {{}, side_status::error, "the program ended without a whole report"}; }
  if (const auto failed = std::ranges::find_if(*found, has_failed);
      failed != found->end() && titles.size() > 1 && tool_->errors_spread()) {
    return {{}, side_status::error, failed->second.front().message};
  }
  return {std::move(*found)};
}

suite_readings suite_program::run(strings titles) {
  std::erase_if(titles, [&](const std::string& title) { return !titles_.contains(title); });
  if (titles.empty()) { return {}; }
  const bool fits = titles.size() <= most_in_time_;
  attempt whole = fits ? try_once(titles) : attempt{.status = side_status::timeout};
  if (whole.status == side_status::ok) { return std::move(whole.found); }
  if (titles.size() > 1) {
    const double begun = seconds_now();
    const auto middle = titles.begin() + std::ssize(titles) / 2;
    suite_readings found = run({titles.begin(), middle});
    found.merge(run({middle, titles.end()}));
    if (std::ranges::any_of(found, has_failed)) { return found; }
    const bool is_just_long = seconds_now() - begun > static_cast<double>(command_.limit.count()) / 2;
    if (!fits || (whole.status == side_status::timeout && is_just_long)) {
      most_in_time_ = std::min(most_in_time_, titles.size() - 1);
      return found;
    }
    // A crash or a hang counts although it does not come again.
    whole.message += fmt::format(" (in a run of {} benchmarks, none of which failed apart)", titles.size());
  }
  for (const auto& title : titles) { whole.found[title] = {{.status = whole.status, .message = whole.message}}; }
  return std::move(whole.found);
}

}  // namespace kduel
