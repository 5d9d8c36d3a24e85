// A `run` or `gate` of an existing benchmark program: two revisions in turn, with a run as the unit of evidence.
#pragma once

#include <kduel/drive/session.hpp>
#include <kduel/drive/suite_program.hpp>
#include <kduel/drive/test_bed.hpp>

namespace kduel {

class suite_duel {
 public:
  /// Builds both revisions, and lists their benchmarks.
  suite_duel(session_options options, matched_sweep matched);

  /// Those of either revision that -a leaves.
  [[nodiscard]] strings titles() const;

  /// A result with everything but cases.
  result start();

  void measure_cases(result& into);

 private:
  /// The benchmarks of one title, which can only be run together.
  struct entry {
    case_id id;
    std::vector<case_result> cases;  // each with its old side and its new one
    double spent_s = 0;
  };

  [[nodiscard]] bool is_nvbench() const { return matched_.swept.suite.value().format == suite_format::nvbench; }
  void run_both(std::span<entry* const> batch, bool old_leads);

  session_options options_;
  matched_sweep matched_;
  locator places_;
  test_bed bed_;
  case_result blank_;
  std::vector<suite_program> programs_;  // old, then new
  selection chosen_;
  std::vector<case_id> ids_;
};

}  // namespace kduel
