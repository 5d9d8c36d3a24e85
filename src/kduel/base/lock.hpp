// Advisory file locks. They end with their descriptor, so a killed process leaves none behind.
#pragma once

#include <kduel/base/files.hpp>

#include <chrono>

namespace kduel {

enum class lock_kind { shared, exclusive };

/// Opens or creates a file that any user can lock.
descriptor open_lock(const fs::path& path);

bool try_lock(const descriptor& file, lock_kind kind);

/// Says once that it is waiting for `what`, and fails as not measured after `limit`.
void wait_for_lock(const descriptor& file, lock_kind kind, std::string_view what, std::chrono::seconds limit);

}  // namespace kduel
