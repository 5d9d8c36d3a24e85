// Turns sides into modules that a player can load.
#pragma once

#include <kduel/compile/loadable.hpp>
#include <kduel/compile/locate.hpp>

#include <set>

namespace kduel {

struct built_module {
  loadable files;
  located_build side;
  std::string compiler;

  /// The user's own files that went into it, by a name that is the same at every revision, with their digests.
  std::map<std::string, std::string> made_from;

  /// Those of its include folders from which a file was read.
  std::set<fs::path> used_includes;

  /// Changes if its code could have.
  std::string identity;

  /// Of its machine code, its constants and the user's libraries that it loads. Empty where that cannot be told.
  std::string code_digest;

  /// Compiled files that lie in another repository which has uncommitted changes, so that no revision covers them.
  strings uncovered;

  /// Why it could not be built, with the compiler's words. Nothing but `side` holds then.
  std::string fault;

  /// Does one step of its build, unless an earlier one failed. A failure that is not bad input becomes the `fault`.
  void attempt(const std::function<void()>& step);
};

/// Compiles in parallel, and through the cache. A side that fails has a `fault`, and the rest go on.
std::vector<built_module> build_modules(const std::vector<located_build>& sides, const std::string& arch,
                                        const cache_folder& cache);

/// A workload that was built with kduel. It needs no compiler and no cache.
built_module bundled(const std::string& workload);

/// The files of either whose content differs, and "(defines)" or "(flags)" if those do.
strings differences_between(const built_module& first, const built_module& second);

/// "kernel.cu (abc123def456)"
std::string describe_source(const located_build& side, const fs::path& source);

}  // namespace kduel
