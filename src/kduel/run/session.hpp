// One `run` or `gate`, from sweep files to a result.
#pragma once

#include <kduel/run/journal.hpp>
#include <kduel/run/supervisor.hpp>
#include <kduel/sweep/quantities.hpp>

#include <deque>

namespace kduel {

struct session_options {
  std::vector<fs::path> sweeps;
  kduel::revisions revisions;
  case_options cases;
  kduel::shard shard;
  int device = 0;
  bool build_cost = false;
  std::string cliff_axis;
  kduel::activity activity = activity::run;
  strings arguments;  // as they were typed, to be shown
};

class session {
 public:
  /// Reads, builds and plans. Fails if any sweep is bad, before anything is measured.
  explicit session(session_options options);

  /// This shard's cases.
  [[nodiscard]] const std::vector<planned_case>& cases() const { return cases_; }

  [[nodiscard]] const std::vector<case_id>& cases_of_other_shards() const { return elsewhere_; }

  [[nodiscard]] bool has_old_sides() const;

  /// A result with everything but cases and builds. Fails if every case needs a GPU and there is none.
  result start();

  /// Adds the cost of the builds, where it was asked for or a sweep has limits.
  void measure_builds(result& into);

  /// Adds cases to `into` as they finish, so that it is of use even if this throws.
  void measure_cases(journal& kept, result& into);

 private:
  void require_known_axes() const;
  [[nodiscard]] run_record identify() const;
  void measure_from(std::size_t first, journal& kept, result& into);
  void close_in_on_cliffs(journal& kept, result& into);
  void confirm_slower(journal& kept, result& into);
  void advise(const planned_case& planned, case_result& measured) const;

  session_options options_;
  std::vector<matched_sweep> sweeps_;
  locator places_;
  worker_link worker_;
  supervisor supervisor_;
  module_set modules_;
  std::deque<planner> planners_;
  std::vector<planned_case> cases_;
  std::vector<case_id> elsewhere_;
  std::vector<std::vector<lined_up_side>> build_sides_;  // by sweep
  std::size_t comparisons_ = 0;
  std::string plan_digest_;
  std::set<std::pair<std::string, std::string>> input_files_;  // of every shard
};

}  // namespace kduel
