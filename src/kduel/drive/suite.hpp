// A `run` or `gate` of an existing benchmark program: two revisions in turn, with a run as the unit of evidence.
#pragma once

#include <kduel/drive/session.hpp>
#include <kduel/drive/suite_program.hpp>

namespace kduel {

class suite_duel {
 public:
  /// Builds both revisions, and lists their benchmarks.
  suite_duel(session_options options, matched_sweep matched);

  /// Those of either revision that -a leaves.
  [[nodiscard]] const strings& names() const { return names_; }

  /// A result with everything but cases.
  result start();

  void measure_cases(result& into);

 private:
  /// The benchmarks of one name, which can only be run together.
  struct entry {
    std::string name;
    std::vector<case_result> cases;  // each with its old side and its new one
    double spent_s = 0;
  };

  void run_both(std::span<entry* const> batch, bool old_leads);

  session_options options_;
  matched_sweep matched_;
  locator places_;
  std::vector<suite_program> programs_;  // old, then new
  selection chosen_;
  strings names_;
};

}  // namespace kduel
