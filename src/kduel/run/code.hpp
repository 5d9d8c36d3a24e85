// The sweeps of one command, and the modules that their sides need.
#pragma once

#include <kduel/compile/modules.hpp>
#include <kduel/run/sides.hpp>
#include <kduel/run/worker_link.hpp>

namespace kduel {

struct matched_sweep {
  fs::path path;
  sweep swept;
  std::vector<matchup> matchups;
  std::vector<named_values> macro_settings;

  /// Old before new, in the order of the file.
  [[nodiscard]] std::vector<const side_spec*> sides() const;
};

/// Reads every sweep before anything else is done, so that a mistake in the last one costs no time.
std::vector<matched_sweep> match_sweeps(const std::vector<fs::path>& paths, const revisions& asked,
                                        const axis_set& chosen);

/// Finds each side's files, once for all the macro settings that share them.
class locator {
 public:
  /// The cache is opened only when it is first needed, so bundled workloads run without one.
  const cache_folder& cache();

  located_build locate_side(const build_spec& spec);

  [[nodiscard]] const strings& notices() const { return notices_; }

 private:
  std::optional<cache_folder> cache_;
  std::vector<std::pair<build_spec, located_build>> located_;
  strings notices_;
};

struct loaded_module : built_module {
  std::string name;  // for people
  std::vector<workload_type> workloads;
};

class module_set {
 public:
  /// Builds and loads what the sweeps need. `arch` is asked only if something has to be compiled with nvcc.
  module_set(const std::vector<matched_sweep>& sweeps, locator& places, worker_link& worker,
             const std::function<std::string()>& arch);

  [[nodiscard]] const loaded_module& of(const matched_sweep& owner, const side_spec& side,
                                        const named_values& axes) const;
  [[nodiscard]] const std::vector<loaded_module>& all() const { return modules_; }

 private:
  void require_includes_used(const matched_sweep& owner, const side_spec& side, const side_spec& rival) const;

  std::vector<build_spec> specs_;
  std::vector<loaded_module> modules_;
};

bool needs_cache(const std::vector<matched_sweep>& sweeps);

}  // namespace kduel
