// Runs a sweep for `kduel explain`, or just the one comparison that is to be explained.
#pragma once

#include <kduel/drive/session.hpp>

namespace kduel::explain {

/// Either may be empty, for all.
struct focus {
  std::string case_digest;
  std::string side;  // a new side, which brings its old one along
};

/// The same whichever timer the case has, and wherever its input files lie.
std::string digest_of_case(case_id id);

/// Times by the trace wherever there is one, whatever the sweep says. The result has no case if none has that digest.
result run_focused(const session_options& options, const focus& wanted);

}  // namespace kduel::explain
