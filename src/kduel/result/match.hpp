// Finds the same case in two results, in any order, and although one of them was made before an axis existed.
#pragma once

#include <kduel/result/result.hpp>

namespace kduel {

using axis_defaults = std::map<std::string, named_values>;

/// Equal for a case as it was planned and as it was read back from a file, which holds no absolute path.
std::string portable_key(case_id id);

/// A side is the same side whether or not --old gave it a twin.
std::string name_of_side(std::string_view label);

/// It ran another revision's code, and is there only while --old is given.
bool is_twin(const side_result& side);

class case_matcher {
 public:
  /// Earlier files' defaults win.
  void learn_defaults(const axis_defaults& known);

  [[nodiscard]] const axis_defaults& defaults() const { return defaults_; }

  /// With every axis that it lacks at its default.
  [[nodiscard]] case_id completed(case_id id) const;

  [[nodiscard]] std::string key(const case_id& id) const { return portable_key(completed(id)); }

 private:
  axis_defaults defaults_;
};

/// Fails as bad input if both were made on GPUs, and the models differ.
void require_same_gpu(const environment& first, const environment& second);

/// One median time for each run that went into the side; none if it was not timed.
std::vector<double> run_medians(const side_result& side);

}  // namespace kduel
