// A scratch folder in which the built kduel is run as a user would run it.
#pragma once

#include <kduel/base/process.hpp>
#include <kduel/result/result.hpp>

#include <gmock/gmock.h>

namespace kduel {

using ::testing::HasSubstr;
using ::testing::Not;

struct finished {
  int code = -1;  // -1 for death by a signal
  std::string out;
  std::string err;
};

class sandbox : public ::testing::Test {
 protected:
  sandbox();
  ~sandbox() override;

  static fs::path build_folder();
  static fs::path source_folder();

  void write(const fs::path& name, std::string_view content) const;
  [[nodiscard]] std::string read(const fs::path& name) const { return read_file(folder / name); }
  [[nodiscard]] bool exists(const fs::path& name) const { return fs::exists(folder / name); }
  [[nodiscard]] result load(const fs::path& name = "r.json") const;

  /// Writes sweep.json for a workload of a module in testing/. `members` are the rest of its JSON.
  void sweep_of(std::string_view workload, std::string_view members, std::string_view module = "host_faults") const;

  [[nodiscard]] command command_for(strings arguments) const;

  /// Runs kduel, and expects that exit code.
  finished expect(int code, const strings& arguments) const;  // NOLINT(modernize-use-nodiscard)

  /// Runs another program, which must succeed, and returns its output.
  std::string call(const strings& arguments) const;  // NOLINT(modernize-use-nodiscard)

  fs::path top;
  fs::path folder;  // within `top`, beside the cache
  fs::path program = build_folder() / "bin/kduel";
  strings variables;
};

}  // namespace kduel
