// Results of other benchmark tools, as kduel results.
#pragma once

#include <kduel/base/files.hpp>
#include <kduel/base/json.hpp>
#include <kduel/result/result.hpp>

namespace kduel {

/// `path` is where `text` came from. Fails as bad input, or throws json::exception, unless it is a known format.
result import_result(std::string_view text, const fs::path& path);

}  // namespace kduel
