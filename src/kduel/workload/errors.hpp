// The ways in which a workload says that it cannot go on.
#pragma once

#include <kduel/workload/abi.hpp>

#include <cstdio>
#include <exception>

namespace kduel {

/// Holds its message in place, since <stdexcept> would bring in <string>.
class error : public std::exception {
 public:
  explicit error(abi::text message) {
    std::snprintf(message_, sizeof message_, "%.*s", static_cast<int>(message.size), message.data);
  }
  [[nodiscard]] const char* what() const noexcept override { return message_; }

 private:
  char message_[512];
};

struct skipped : error {
  using error::error;
};

struct refused : error {
  using error::error;
};

/// In the workload function, skips the case. In a variant or its set-up, skips that side.
[[noreturn]] inline void skip(abi::text reason) { throw skipped(reason); }

/// In the workload function, rejects the axis values as a bad sweep (exit 2). In a variant, fails that side.
[[noreturn]] inline void refuse(abi::text cause) { throw refused(cause); }

/// Throws unless a CUDA runtime call succeeded. A template, so that host-only workloads need no CUDA headers.
template <class CudaError>
void check(CudaError status, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  if (status == CudaError{}) { return; }
  const char* folder_end = __builtin_strrchr(file, '/');
  char message[400];
  std::snprintf(message, sizeof message, "%s (%s:%d)", cudaGetErrorString(status),
                folder_end != nullptr ? folder_end + 1 : file, line);
  throw error(message);
}

}  // namespace kduel
