// Python sides, which are not compiled: their interpreter, their files, and how their player is started.
#pragma once

#include <kduel/compile/loadable.hpp>
#include <kduel/compile/locate.hpp>

namespace kduel {

struct interpreter {
  fs::path program;
  std::string version;  // "Python 3.12.3"
  std::string name;     // as the sweep has it, but the same in every copy of the project
};

/// Fails as not measured if it is missing or too old.
interpreter interpreter_of(const located_build& side);

/// Every source file and library that the side could import, compile or load. Which of them it does is known only as it
/// runs.
std::vector<fs::path> python_sources(const located_build& side);

/// `identity` changes with `sources`, and keeps what the frameworks compile from one version apart from another's.
loadable make_python_loadable(const located_build& side, const interpreter& python,
                              const std::vector<fs::path>& sources, const std::string& identity,
                              const cache_folder& cache);

}  // namespace kduel
