// A sandbox that is a git repository, with a workload that says which code it was built from.
#pragma once

#include "sandbox.hpp"

namespace kduel {

class repository : public sandbox {
 protected:
  repository() { git({"init", "-q", "-b", "main"}); }

  void git(strings arguments) const {
    arguments.insert(arguments.begin(), {"git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c",
                                         "protocol.file.allow=always"});
    call(arguments);
  }

  void commit(const std::string& in = ".") const {
    git({"-C", in, "add", "-A"});
    git({"-C", in, "commit", "-q", "-m", "A change"});
  }

  /// Its variant "v" notes `mark`, and gives the answer `answer`, of which 42 is right. Both are C++ expressions.
  static std::string workload(std::string_view preamble, std::string_view mark, std::string_view answer = "42",
                              std::string_view more = "") {
    return fmt::format(R"(#include <kduel/workload.hpp>
{}
static void describe(kduel::problem& p) {{
  const auto out = p.output<int>("out", 1);
  p.reference([=](kduel::host h) {{ h[out][0] = 42; }});
  p.variant("v", [=](kduel::host h) {{ h[out][0] = {}; h.note("mark", {}); }});
  {}
}}
static const kduel::workload registration{{"w", describe}};
)",
                       preamble, answer, mark, more);
  }

  /// Checks sweep.json, and returns the marks of all sides of all cases.
  [[nodiscard]] std::string marks(const strings& options = {"--old", "main"}) {
    strings arguments{"gate", "sweep.json", "--check-only", "-o", top / "r.json"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    last = expect(0, arguments);
    strings found;
    for (const auto& one : last.code == 0 ? checked().cases : std::vector<case_result>{}) {
      for (const auto& side : one.sides) {
        found.push_back(side.notes.empty() ? "-" : to_string(side.notes.front().second));
      }
    }
    return join(found, " ");
  }

  [[nodiscard]] result checked() const { return load(top / "r.json"); }

  finished last;
};

}  // namespace kduel
