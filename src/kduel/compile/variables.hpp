// Makes paths that point into the working tree point into a side's own tree, in flags and in the environment.
#pragma once

#include <kduel/compile/locate.hpp>

namespace kduel {

/// Whether a path of the working tree belongs to installed tools, such as a conda environment, which no revision has.
bool is_installed_tool(const fs::path& path, const located_build& side);

/// For flags and the like, which may hold paths anywhere.
std::string follow_text(const std::string& text, const located_build& side);

/// "NAME=value" for each variable of this process that has another value for `side`.
strings followed_variables(const located_build& side);

/// What the variable holds once `changes` are made. Empty if unset.
std::string variable_after(const strings& changes, const char* name);

}  // namespace kduel
