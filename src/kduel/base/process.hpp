// Runs other programs. Arguments go to them as they are, never through a shell.
#pragma once

#include <kduel/base/files.hpp>
#include <kduel/base/text.hpp>

#include <sys/types.h>

#include <chrono>
#include <optional>

namespace kduel {

struct command {
  strings arguments;
  fs::path folder;      // empty: this process's own
  strings environment;  // "NAME=value" sets a variable, and "NAME" removes it
  std::chrono::seconds limit{600};
  bool fixed_addresses = false;  // no address randomisation, where that is permitted
};

struct process_result {
  std::string out;
  std::string err;
  std::string ending;  // empty for exit status 0
  double cpu_s = 0;    // of the program and its children
  std::int64_t peak_memory_bytes = 0;

  [[nodiscard]] bool succeeded() const { return ending.empty(); }
};

/// A running program in a process group of its own. The group dies with this object, and the program with kduel.
class child_process {
 public:
  /// `files[i]` becomes the program's descriptor i; -1 is /dev/null. Fails as not measured if it cannot be started.
  child_process(const command& started, const std::vector<int>& files);
  child_process(const child_process&) = delete;
  child_process& operator=(const child_process&) = delete;
  ~child_process();

  [[nodiscard]] bool has_ended() const;

  /// Kills whatever is left of the group, and says how the program ended.
  process_result finish();

 private:
  pid_t id_ = -1;
};

process_result run_process(const command& started);

std::optional<fs::path> find_program(std::string_view name);

/// The file of this very program.
fs::path own_program();

/// Empty if unset.
std::string environment_variable(const char* name);

/// From now on SIGINT, SIGTERM and SIGHUP make stop_if_interrupted throw, so that work can be put away first.
/// If nothing calls that within a second, as in a read that is blocked, the signal ends the process.
void catch_interrupts();
void stop_if_interrupted();

struct interrupted {
  int signal = 0;
};

}  // namespace kduel
