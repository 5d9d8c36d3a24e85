// Exit codes, and the errors that end a command with one.
#pragma once

#include <fmt/format.h>

#include <stdexcept>

namespace kduel {

enum class exit_code { fine = 0, regression = 1, bad_input = 2, wrong = 3, not_measured = 4, undecided = 5 };

class failure : public std::runtime_error {
 public:
  failure(exit_code code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] exit_code code() const { return code_; }

 private:
  exit_code code_;
};

template <class... Arguments>
[[noreturn]] void fail_input(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw failure(exit_code::bad_input, fmt::format(format, std::forward<Arguments>(arguments)...));
}

template <class... Arguments>
[[noreturn]] void fail_unmeasured(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw failure(exit_code::not_measured, fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace kduel
