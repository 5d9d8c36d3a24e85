// Measures what each side costs to compile. It never uses the cache of objects.
#pragma once

#include <kduel/compile/build_facts.hpp>
#include <kduel/compile/locate.hpp>

#include <functional>

namespace kduel {

struct costed_side {
  std::string label;
  std::string against;
  located_build build;
};

struct costed_unit {
  std::string name;
  std::string workload;
  std::vector<costed_side> sides;
  std::map<build_figure, growth_limit> limits;
};

struct cost_options {
  std::function<std::string()> arch;  // asked only if nvcc is needed
  std::optional<int> repeats;         // by default 3, or fewer where a round is slow and no limit hangs on it
  std::optional<int> jobs;            // by default half the cores, since a busy neighbour inflates CPU time
};

/// Adds to `notices` what could not be told. Fails as not measured if there is nothing to judge a limit by.
std::vector<build_unit> measure_builds(const std::vector<costed_unit>& units, const cost_options& options,
                                       const cache_folder& cache, strings& notices);

}  // namespace kduel
