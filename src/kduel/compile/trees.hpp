// Copies of a repository in the cache, each checked out and prepared once.
#pragma once

#include <kduel/compile/folders.hpp>

namespace kduel {

fs::path revision_tree(const fs::path& repository, const std::string& commit, const strings& prepare,
                       const cache_folder& cache);

/// `prepare` runs in a copy, so that it cannot touch the user's files, nor leave a stale library among them.
fs::path working_tree_copy(const fs::path& repository, const strings& prepare, const cache_folder& cache);

void run_prepare(const strings& prepare, const fs::path& folder);

}  // namespace kduel
