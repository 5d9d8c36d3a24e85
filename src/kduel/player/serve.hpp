// A player: the only kind of process that loads users' code or puts work on the GPU.
#pragma once

namespace kduel {

/// Answers requests until the supervisor hangs up.
int serve_requests();

}  // namespace kduel
