// One `run` or `gate`, from sweep files to a result: pair sides, build, describe, plan, execute.
#pragma once

#include <kduel/drive/code.hpp>
#include <kduel/drive/test_bed.hpp>
#include <kduel/execute/journal.hpp>

namespace kduel {

struct session_options {
  std::vector<fs::path> sweeps;
  kduel::revisions revisions;
  case_options cases;
  kduel::shard shard;
  int device = 0;
  bool build_cost = false;
  bool dry_run = false;
  std::string cliff_axis;
  kduel::activity activity = activity::run;
  strings arguments;                  // as they were typed, to be shown
  const result* baseline = nullptr;   // whose timers are used where the sweep names none
  strings only_cases;                 // by portable_key(); empty for all
  bool wants_only_the_worst = false;  // so nothing is confirmed if that is beyond doubt
};

/// Reads the sweeps, and pairs their sides.
std::vector<matched_sweep> sweeps_of(const session_options& options);

class session {
 public:
  /// Builds and plans. Fails if any sweep is bad, before anything is measured.
  session(session_options options, std::vector<matched_sweep> sweeps);

  [[nodiscard]] const kduel::plan& plan() const { return plan_; }
  [[nodiscard]] bool has_old_sides() const;

  /// For a driver that wants only a part of the plan. Any change must come before `start`.
  std::vector<planned_case>& cases() { return plan_.cases; }

  bool can_trace() { return bed_.supervisor().card() != nullptr && bed_.players().why_no_trace().empty(); }

  /// Fails as not measured if a planned case needs a build that failed.
  void require_built() const;

  /// Equal for two commits whose sides were built to the same code. Empty where that is not known.
  [[nodiscard]] std::string code_of(const std::string& commit) const;

  /// A result with everything but cases and builds. Fails if every case needs a GPU and there is none.
  result start();

  /// Adds the cost of the builds, where it was asked for or a sweep has limits.
  void measure_builds(result& into);

  /// Adds cases to `into` as they finish, so that it is of use even if this throws.
  void measure_cases(journal& kept, result& into);

  /// `start` and `measure_cases`, for a result that is not written to a file.
  result measure();

 private:
  /// Fails if they leave no new side to run.
  void name_failed_builds(const std::vector<planned_case>& cases) const;
  void choose_timers(std::vector<planned_case>& cases);
  [[nodiscard]] run_record identify() const;
  [[nodiscard]] strings notices() const;
  void measure_new_cases(journal& kept, result& into);
  void confirm_failures(journal& kept, result& into);
  void advise(const planned_case& planned, case_result& measured) const;

  session_options options_;
  std::vector<matched_sweep> sweeps_;
  locator places_;
  test_bed bed_;
  module_set modules_;
  std::vector<planner> planners_;                       // by sweep
  std::vector<std::vector<planned_side>> build_sides_;  // by sweep
  kduel::plan plan_;
};

}  // namespace kduel
