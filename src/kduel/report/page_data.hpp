// What the page's script draws its charts from.
#pragma once

#include <kduel/report/rows.hpp>

namespace kduel::report {

/// JSON that is safe inside a script element. page/model.js reads it.
std::string page_data(const result& reported, const std::vector<group>& groups);

}  // namespace kduel::report
