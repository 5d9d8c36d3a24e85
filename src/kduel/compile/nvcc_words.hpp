// nvcc runs its own steps through a shell, and quotes little. Nothing that a shell would act on may reach it.
#pragma once

#include <kduel/compile/folders.hpp>

#include <map>

namespace kduel {

/// The arguments for a source, its include folders and its macros. Odd ones go by way of links and small files in
/// the cache.
strings nvcc_inputs(const fs::path& source, const std::vector<fs::path>& includes,
                    const std::map<std::string, std::string>& defines, const cache_folder& cache);

/// Fails as bad input.
void require_safe_for_nvcc(const std::string& flag);

}  // namespace kduel
