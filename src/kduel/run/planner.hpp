// Turns a sweep into orders for a worker. Whatever is wrong with the sweep comes out here, before anything runs.
#pragma once

#include <kduel/run/code.hpp>
#include <kduel/sweep/cases.hpp>

namespace kduel {

/// What the command line says about every case. An empty setting leaves the choice to the sweep.
struct case_options {
  axis_set chosen;
  std::optional<double> threshold;
  std::optional<std::uint64_t> seed;
  std::optional<double> budget_s;
  std::optional<double> timeout_s;
  bool reference_from_new = false;
  kduel::depth depth = depth::timed;
};

class planner;

struct planned_case {
  case_order order;
  double timeout_s = 0;
  bool needs_gpu = false;
  const planner* origin = nullptr;
  std::vector<const side_spec*> specs;  // by side
};

class planner {
 public:
  planner(const matched_sweep& matched, const module_set& modules, worker_link& worker, const case_options& options);

  [[nodiscard]] const matched_sweep& matched() const { return *matched_; }
  [[nodiscard]] const workload_type& workload() const { return workload_; }

  /// Every case of the sweep.
  [[nodiscard]] std::vector<planned_case> plan() const;

  /// One more case, or none if the workload refuses it.
  [[nodiscard]] std::optional<planned_case> plan_extra(const swept_case& wanted) const;

  [[nodiscard]] std::vector<build_difference> differences() const;

 private:
  using outlines = std::map<const loaded_module*, case_outline>;

  void find_workload();
  [[nodiscard]] std::vector<outlines> outline(const std::vector<swept_case>& cases) const;
  [[nodiscard]] planned_case plan_one(const swept_case& wanted, const outlines& outlined) const;
  [[nodiscard]] const loaded_module& choose_exam(const named_values& axes, const outlines& outlined) const;
  void attach_inputs(const loaded_module& exam, const case_outline& outlined, case_order& order) const;
  void require_known_variants(const std::vector<outlines>& outlined, const std::vector<swept_case>& cases) const;

  const matched_sweep* matched_;
  const module_set* modules_;
  worker_link* worker_;
  const case_options* options_;
  std::vector<const side_spec*> by_authority_;  // the side whose inputs, reference and defaults count comes first
  workload_type workload_;                      // with the axes of every side, and the macros
};

}  // namespace kduel
