// Gives a side its own copy of a project in the cache, and runs "prepare" there.
#pragma once

#include <kduel/compile/locate.hpp>

namespace kduel {

/// Sets the `root`, `environment` and `unfetched` of a side whose `working_root` and `commit` are known. "prepare"
/// runs in a copy, so that it cannot touch the user's files, nor leave a stale library among them.
void place_in_tree(located_build& side, bool is_in_git, const cache_folder& cache);

/// Says that a revision lacks `files`, and how to get them.
std::string unfetched_text(const std::vector<fs::path>& files, const located_build& side);

}  // namespace kduel
