// `kduel tune`: for each case, the values of the tuned axes that are right and fastest.
#pragma once

#include <kduel/drive/session.hpp>

namespace kduel {

/// The result has a case for each candidate, as that of `run` would, and `best`.
result tune(const session_options& options, const matched_sweep& matched);

}  // namespace kduel
