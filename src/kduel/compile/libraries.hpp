// The shared libraries that a module brings with it.
#pragma once

#include <kduel/compile/loadable.hpp>
#include <kduel/compile/locate.hpp>

namespace kduel {

/// The module, and those of its libraries that do not come with the system or the toolkit, to be loaded as they are.
/// Fails if a revision's module would load a library of the working tree.
loadable make_loadable(const fs::path& module, const located_build& side, const cache_folder& cache);

}  // namespace kduel
