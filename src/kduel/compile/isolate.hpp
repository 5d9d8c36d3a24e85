// Makes modules safe to load into one process.
//
// The loader goes by library name, so two sides that link different builds of libfoo.so would both get the first. Each
// side therefore gets copies of its module and its libraries, under names that nothing else has.
#pragma once

#include <kduel/compile/locate.hpp>

namespace kduel {

struct loadable {
  std::string module;
  strings shared_libraries;  // to load first, since the copies' search paths no longer lead to them
};

struct isolated_module {
  loadable files;
  std::map<fs::path, std::string> libraries;  // the originals of the copies, and their digests
};

/// The copies go into cache.scratch(), which must be on the worker's library path.
std::vector<isolated_module> isolate(const std::vector<fs::path>& modules, const std::vector<located_build>& sides,
                                     const cache_folder& cache);

}  // namespace kduel
