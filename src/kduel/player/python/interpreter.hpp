// The Python interpreter that has loaded this player, if one has. python/kduel/_player.py is the other end.
#pragma once

#include <kduel/base/json.hpp>
#include <kduel/workload/abi.hpp>

namespace kduel::python {

struct interpreter {
  /// JSON both ways. The reply lasts until the next request.
  const char* (*ask)(const char* request) = nullptr;

  /// Runs one step of a case, with as little around it as can be. After a failure, the next request says why.
  bool (*call)(int case_number, int stage) = nullptr;

  // These follow every launch, and so do without JSON too.
  bool (*returns_as_before)(int case_number) = nullptr;  // arrays of the same form, in the same memory
  void (*drop_returned)(int case_number) = nullptr;
};

inline interpreter attached;

inline bool is_attached() { return attached.ask != nullptr; }

/// Calls the method `name`. Throws what the user's code raised, as one line; the traceback has been printed.
json ask(const char* name, json arguments = json::object());

void call(int case_number, abi::variant_stage stage);

}  // namespace kduel::python
