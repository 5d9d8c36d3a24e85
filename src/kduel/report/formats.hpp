// One function a format.
#pragma once

#include <kduel/result/result.hpp>

namespace kduel::report {

std::string render_terminal(const result& reported, bool colour);

}  // namespace kduel::report
