// Tells whether two modules are the same code, whatever their sources look like.
#pragma once

#include <kduel/compile/cached_step.hpp>

namespace kduel {

/// Of the module that was `linked` from `objects`, to run on `arch`. Empty if an object is in an unknown format.
std::string digest_of_linked(const std::vector<step_output>& objects, const step_output& linked, const build_spec& spec,
                             const std::string& arch);

}  // namespace kduel
