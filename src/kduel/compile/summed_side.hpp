// What the sources of one side add up to.
#pragma once

#include <kduel/compile/compile_job.hpp>

namespace kduel {

struct summed_side {
  side_build facts;
  const located_build* build = nullptr;
  strings code;  // a digest for each source
  std::multiset<std::string> device_code;
  std::set<std::string> archs;
  std::map<build_figure, std::string> unknown;  // why a figure does not describe the code that would run
  std::string why_no_machine_code;
  strings libraries;  // the digests of the user's own
};

/// `arch` matters only to nvcc.
summed_side sum_of(const std::vector<const compile_job*>& jobs, const located_build& build, const std::string& arch,
                   const cache_folder& cache);

}  // namespace kduel
