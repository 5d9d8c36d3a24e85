// One function a format.
#pragma once

#include <kduel/report/document.hpp>

namespace kduel::report {

std::string render_terminal(const result& reported, bool colour);
std::string render_markdown(const result& reported);
std::string render_html(const result& reported);
std::string render_csv(const result& reported);
std::string render_junit(const result& reported);

// For a document that is not of one result.
std::string render_terminal(const document& whole, bool colour);
std::string render_markdown(const document& whole, const std::string& repeated_by);
std::string render_html(const document& whole, const std::string& charts);

}  // namespace kduel::report
