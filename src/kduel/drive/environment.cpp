#include <kduel/drive/environment.hpp>

#include <kduel/compile/git.hpp>

#include <fmt/chrono.h>

namespace kduel {

namespace {
std::string cpu_model() {
  for (const auto& line : split(read_file("/proc/cpuinfo"), '\n')) {
    if (line.starts_with("model name")) { return std::string(trim(std::string_view(line).substr(line.find(':') + 1))); }
  }
  return {};
}

fs::path home_of(const matched_sweep& matched) {
  const build_spec& spec = matched.matchups.front().new_side.build;
  return is_bundled(spec) ? bundled_sources(matched.swept.workload) : anchor_of(spec);
}

std::string without_folders(const std::string& argument) {
  const fs::path path = argument;
  if (path.is_absolute()) {
    return is_inside(path, fs::current_path()) ? path.lexically_relative(fs::current_path()) : path.filename();
  }
  if (argument.starts_with("-o/")) { return "-o" + without_folders(argument.substr(2)); }
  return without_absolute_paths(argument);
}
}  // namespace

const char* version() { return KDUEL_VERSION; }

environment describe_environment(const matched_sweep& first, locator& places) {
  const build_spec& spec = first.matchups.front().new_side.build;
  const std::string commit =
      spec.revision.empty() ? git::describe_working_tree(home_of(first)) : places.locate_side(spec).commit;
  return {.cpu = cpu_model(),
          .commit = commit,
          .tool = fmt::format("kduel {}", version()),
          .date = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
          .commit_date = git::date_of(home_of(first), commit.substr(0, commit.find('-')))};
}

std::string describe_command(const strings& arguments) {
  strings shown{"kduel"};
  for (const auto& argument : arguments) {
    if (argument != "--resume") { shown.push_back(without_folders(argument)); }
  }
  return shell_words(shown);
}

}  // namespace kduel
