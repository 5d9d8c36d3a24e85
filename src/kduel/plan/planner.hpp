// Turns one sweep into planned cases. Whatever is wrong with the sweep comes out here, before anything runs.
#pragma once

#include <kduel/plan/sides.hpp>
#include <kduel/sweep/cases.hpp>
#include <kduel/sweep/npy.hpp>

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
  effort soak;

  // An option prevails over the sweep, and that over the default.
  [[nodiscard]] double threshold_for(const case_settings& settings) const;
  [[nodiscard]] std::uint64_t seed_for(const sweep& swept) const;
  [[nodiscard]] double budget_for(const sweep& swept) const;
  [[nodiscard]] double timeout_for(const sweep& swept) const;
};

/// Empty if the two, which have those names, declare the same buffers.
std::string buffer_difference(std::string_view first, const case_outline& of_first, std::string_view second,
                              const case_outline& of_second);

/// All that a planner needs to know of the world.
class catalog {
 public:
  /// Sides that are built alike have the same one.
  virtual std::shared_ptr<const side_code> code_of(const matched_sweep& owner, const side_spec& side,
                                                   const named_values& axes) = 0;

  virtual std::vector<case_outline> outline(const side_code& code, const std::string& workload,
                                            std::vector<named_values> cases) = 0;

  /// The copy of an input file that belongs to that code's revision.
  virtual std::pair<fs::path, npy_header> find_input(const side_code& code, const fs::path& file) = 0;

 protected:
  ~catalog() = default;
};

class planner {
 public:
  planner(const matched_sweep& matched, catalog& known, const case_options& options);

  [[nodiscard]] const matched_sweep& matched() const { return *matched_; }
  [[nodiscard]] const workload_type& workload() const { return workload_; }

  /// If no side could be built, the workload's axes are not known, and the cases have only the macros.
  [[nodiscard]] bool knows_axes() const { return knows_axes_; }

  /// Every case of the sweep, and then those that only the old revision's sweep has.
  [[nodiscard]] std::vector<planned_case> plan() const;

  /// One case by itself. Fails as bad input if the workload refuses it.
  [[nodiscard]] planned_case plan_case(const swept_case& wanted) const;

  /// One more case, or none if the workload refuses it.
  [[nodiscard]] std::optional<planned_case> plan_extra(const swept_case& wanted) const;

 private:
  using outlines = std::map<const side_code*, case_outline>;

  void find_workload();
  [[nodiscard]] std::shared_ptr<const side_code> code_of(const side_spec& side, const named_values& axes) const;
  /// Null if the side builds under no setting of the macros.
  [[nodiscard]] std::shared_ptr<const side_code> any_code_of(const side_spec& side) const;
  [[nodiscard]] std::vector<swept_case> cases() const;
  [[nodiscard]] std::vector<outlines> outline(const std::vector<swept_case>& cases) const;
  [[nodiscard]] planned_case without_sides(const swept_case& wanted) const;
  [[nodiscard]] planned_case plan_one(const swept_case& wanted, const outlines& outlined) const;
  [[nodiscard]] std::shared_ptr<const side_code> choose_keeper(const named_values& axes,
                                                               const outlines& outlined) const;
  void attach_inputs(const case_outline& outlined, planned_case& planned) const;
  void require_known_variants(const std::vector<outlines>& outlined, const std::vector<swept_case>& cases) const;
  void add_cases_gone(const std::vector<swept_case>& cases, std::vector<planned_case>& planned) const;

  const matched_sweep* matched_;
  catalog* known_;
  const case_options* options_;
  std::vector<const side_spec*> by_authority_;  // the side whose inputs, reference and defaults count comes first
  workload_type workload_;                      // with the axes of every side, and the macros
  bool knows_axes_ = false;
};

}  // namespace kduel
