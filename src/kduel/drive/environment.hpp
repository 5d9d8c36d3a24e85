// Facts about where a result was made. None of them names a host, a user or a path.
#pragma once

#include <kduel/drive/code.hpp>

namespace kduel {

/// The CPU, the tool, the date, and the commit of the first sweep's new side.
environment describe_environment(const matched_sweep& first, locator& places);

/// A command for showing, with its absolute paths made relative, or cut to their last part.
std::string describe_command(const strings& arguments);

const char* version();

}  // namespace kduel
