#include <kduel/drive/environment.hpp>

#include <fmt/chrono.h>

namespace kduel {

namespace {
std::string cpu_model() {
  for (const auto& line : split(read_file("/proc/cpuinfo"), '\n')) {
    if (line.starts_with("model name")) { return std::string(trim(std::string_view(line).substr(line.find(':') + 1))); }
  }
  return {};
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
  const auto& [commit, date] = places.commit_of(first.matchups.front().new_side.build, first.swept.workload);
  return {.cpu = cpu_model(),
          .commit = commit,
          .tool = fmt::format("kduel {}", version()),
          .date = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
          .commit_date = date};
}

std::string describe_command(const strings& arguments) {
  strings shown{"kduel"};
  for (const auto& argument : arguments) {
    if (argument != "--resume") { shown.push_back(without_folders(argument)); }
  }
  return shell_words(shown);
}

}  // namespace kduel
