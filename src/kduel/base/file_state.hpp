// Tells whether a file has changed.
#pragma once

#include <kduel/base/files.hpp>

#include <cstdint>

namespace kduel {

/// When a file's content or name last changed. Unlike the modification time, no program can set it back.
std::pair<std::int64_t, std::int64_t> change_time(const fs::path& file);

/// Changes when the file or link is written or replaced, without reading it. Empty if it is absent.
std::string stamp_of(const fs::path& file);

/// A digest of the content, or for a very large file, of its size and change time. Empty if it cannot be read.
std::string state_of(const fs::path& file);

}  // namespace kduel
