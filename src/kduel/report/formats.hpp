// One function a format.
#pragma once

#include <kduel/result/result.hpp>

namespace kduel::report {

std::string render_terminal(const result& reported, bool colour);
std::string render_markdown(const result& reported);
std::string render_html(const result& reported);
std::string render_csv(const result& reported);
std::string render_junit(const result& reported);

}  // namespace kduel::report
