// A repository for tests that call the build layer in their own process.
#pragma once

#include "repository.hpp"

#include <kduel/compile/locate.hpp>

namespace kduel {

class cached_repository : public repository {
 protected:
  cached_repository() {
    ::setenv("KDUEL_CACHE", (top / "cache").c_str(), 1);
    ::setenv("GIT_CONFIG_GLOBAL", "/dev/null", 1);
    ::setenv("GIT_CONFIG_NOSYSTEM", "1", 1);
  }

  /// `keys` are the build keys of a sweep in `folder`.
  [[nodiscard]] located_build locate_keys(const std::string& keys, const cache_folder& cache) const {
    return locate(parse_sweep("{" + keys + "}", folder / "sweep.json").build, cache);
  }
};

}  // namespace kduel
