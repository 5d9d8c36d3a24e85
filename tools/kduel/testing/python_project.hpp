// A git repository in which `python3` is an interpreter that has what the tests import.
#pragma once

#include "repository.hpp"

namespace kduel {

class python_project : public repository {
 protected:
  /// Skips the test unless some interpreter gets through `probe`, which must be the same for a whole test program.
  void need_python(const std::string& probe) {
    static const std::string found = [&] {
      for (const char* name : {"python3", "/usr/bin/python3"}) {
        if (!find_program(name)) { continue; }
        const auto ran = run_process({{name, "-c", probe + "; import sys; print(sys.executable, end='')"}});
        if (ran.succeeded()) { return ran.out; }
      }
      return std::string();
    }();
    if (found.empty()) { GTEST_SKIP() << "no Python gets through: " << probe; }
    interpreter = found;
    variables.push_back(fmt::format("PATH={}:{}", interpreter.parent_path().string(), environment_variable("PATH")));
  }

  /// Runs bench.py with a short budget, and expects that exit code.
  finished run_bench(int code, strings more = {}) {  // NOLINT(modernize-use-nodiscard)
    more.insert(more.begin(), {"run", "bench.py", "--budget", "0.05", "-o", "r.json"});
    return expect(code, more);
  }

  /// "wrong: its message", or "ok", for a side of the first case.
  [[nodiscard]] std::string fate_of(const std::string& label) const {
    const result loaded = load();
    const side_result* side = loaded.cases.at(0).find_side(label);
    if (side == nullptr) { return "absent"; }
    return side->status == side_status::ok ? "ok" : fmt::format("{}: {}", name_of(side->status), side->message);
  }

  static fs::path example(const fs::path& name) {
    return build_folder() / "share/kduel/kernels/examples/python" / name;
  }

  fs::path interpreter;
};

}  // namespace kduel
