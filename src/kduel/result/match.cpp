#include <kduel/result/match.hpp>

namespace kduel {

std::string portable_key(case_id id) {
  id.workload = portable_name(id.workload);
  for (auto& [name, given] : id.axes) {
    if (auto* text = std::get_if<std::string>(&given)) { *text = portable_name(*text); }
  }
  return id.key();
}

std::string name_of_side(std::string_view label) {
  return portable_name(label.ends_with("@new") ? label.substr(0, label.size() - 4) : label);
}

bool is_twin(const side_result& side) { return side.role == side_role::old_side && side.label.ends_with("@old"); }

void case_matcher::learn_defaults(const axis_defaults& known) {
  for (const auto& [workload, defaults] : known) {
    for (const auto& [name, given] : defaults) {
      if (find_value(defaults_[workload], name) == nullptr) { defaults_[workload].emplace_back(name, given); }
    }
  }
}

case_id case_matcher::completed(case_id id) const {
  const auto found = defaults_.find(id.workload);
  if (found == defaults_.end()) { return id; }
  for (const auto& [name, given] : found->second) {
    if (find_value(id.axes, name) == nullptr) { id.axes.emplace_back(name, given); }
  }
  return id;
}

void require_same_gpu(const environment& first, const environment& second) {
  if (!first.gpu.empty() && !second.gpu.empty() && first.gpu != second.gpu) {
    fail_input("the results come from different GPUs, {} and {}; give --any-gpu if that is meant", first.gpu,
               second.gpu);
  }
}

std::vector<double> run_medians(const side_result& side) {
  if (side.status != side_status::ok || side.median_s.value_or(0) <= 0) { return {}; }
  return side.run_medians_s.empty() ? std::vector{*side.median_s} : side.run_medians_s;
}

}  // namespace kduel
