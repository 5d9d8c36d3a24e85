// Runs a compiler or linker unless the cache already holds what it would make.
#pragma once

#include <kduel/compile/dependencies.hpp>
#include <kduel/compile/folders.hpp>

#include <map>

namespace kduel {

struct step_output {
  fs::path file;
  std::map<fs::path, std::string> inputs;  // every file that the tool read, and its digest
};

/// A hit needs the same command and tool, the same content in every file that was read, and no new file that a search
/// would now find first. `about` names the step for people. Fails as not measured, with the tool's own words.
step_output run_cached(const command& tool, step_kind kind, const build_spec& spec, const std::string& about,
                       const cache_folder& cache);

}  // namespace kduel
