// Where a revision's player starts, so that the files which it opens at run time are that revision's.
#pragma once

#include <kduel/compile/locate.hpp>

namespace kduel {

/// The revision's counterpart of the working directory, in which files that git ignores are the working tree's.
/// Empty for a side of the working tree, and where the working directory is outside the repository.
fs::path run_folder(const located_build& side, const cache_folder& cache);

}  // namespace kduel
