// The worker process: the only one that touches the GPU or loads users' code.
#pragma once

namespace kduel {

/// The argument with which kduel starts itself as a worker.
inline constexpr const char* worker_argument = "--internal-worker";

/// Answers requests until the supervisor hangs up.
int serve_requests();

}  // namespace kduel
