// Which GPU architecture nvcc is asked for, and what to tell someone whose code needs another.
#pragma once

#include <kduel/base/text.hpp>

namespace kduel {

/// nvcc's flag for an architecture such as "sm_80" or "sm_90a".
std::string architecture_flag(const std::string& arch, bool optimises_at_link_time);

/// A line to put under a compiler's complaint if the architecture is its cause, and otherwise nothing.
std::string architecture_hint(std::string_view complaint);

}  // namespace kduel
