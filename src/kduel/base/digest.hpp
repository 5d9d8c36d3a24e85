// Content hashes, for caches and for telling whether code has changed.
#pragma once

#include <kduel/base/files.hpp>
#include <kduel/base/text.hpp>

namespace kduel {

/// The first 128 bits of SHA-256, in hexadecimal.
std::string digest_of(std::string_view bytes);

/// Differs if any part does, or if the same text is divided differently.
std::string digest_of(const strings& parts);

/// Empty if the file cannot be read.
std::string digest_of_file(const fs::path& path);

}  // namespace kduel
