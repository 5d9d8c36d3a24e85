// Finds the same case in two results, in any order, and although one of them was made before an axis existed.
#pragma once

#include <kduel/result/result.hpp>

#include <span>

namespace kduel {

class case_matcher {
 public:
  /// Earlier files' defaults win.
  void learn_defaults(const result& known) {
    for (const auto& [workload, defaults] : known.axis_defaults) {
      for (const auto& [name, given] : defaults) {
        if (find_value(defaults_[workload], name) == nullptr) { defaults_[workload].emplace_back(name, given); }
      }
    }
  }

  [[nodiscard]] const std::map<std::string, named_values>& defaults() const { return defaults_; }

  /// With every axis that it lacks at its default.
  [[nodiscard]] case_id completed(case_id id) const {
    const auto found = defaults_.find(id.workload);
    for (const auto& [name, given] :
         found != defaults_.end() ? std::span(found->second) : std::span<const named_values::value_type>()) {
      if (find_value(id.axes, name) == nullptr) { id.axes.emplace_back(name, given); }
    }
    return id;
  }

  [[nodiscard]] std::string key(const case_id& id) const { return completed(id).key(); }

 private:
  std::map<std::string, named_values> defaults_;
};

/// Fails as bad input if both were made on GPUs, and the models differ.
inline void require_same_gpu(const environment& first, const environment& second) {
  if (!first.gpu.empty() && !second.gpu.empty() && first.gpu != second.gpu) {
    fail_input("the results come from different GPUs, {} and {}; give --any-gpu if that is meant", first.gpu,
               second.gpu);
  }
}

/// One median time for each run that went into the side; none if it was not timed.
inline std::vector<double> run_medians(const side_result& side) {
  if (side.status != side_status::ok || side.median_s.value_or(0) <= 0) { return {}; }
  return side.run_medians_s.empty() ? std::vector{*side.median_s} : side.run_medians_s;
}

}  // namespace kduel
