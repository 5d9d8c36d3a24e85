// Runs a compiler or linker unless the cache already holds what it would make.
#pragma once

#include <kduel/base/process.hpp>
#include <kduel/compile/folders.hpp>

#include <map>

namespace kduel {

enum class step_kind { compile, device_link, link };

struct step_output {
  fs::path file;
  std::map<fs::path, std::string> inputs;  // every file that the tool read, and its digest
};

/// A hit needs the same command and tool, the same content in every file that was read, and no new file that a search
/// would now find first. `about` names the step for people. Fails as not measured, with the tool's own words.
step_output run_cached(const command& tool, step_kind kind, const std::string& tool_identity, const std::string& about,
                       const cache_folder& cache);

/// The prerequisites in a Makefile rule, as compilers and linkers write it.
strings parse_dependencies(std::string_view rule);

}  // namespace kduel
