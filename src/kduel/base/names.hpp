// Enums whose values have names in files and on the command line.
#pragma once

#include <kduel/base/failure.hpp>
#include <kduel/base/text.hpp>

#include <array>

namespace kduel {

/// An enum opts in with a function `names_of(Enum)` that lists its names in order.
template <class Enum>
concept named_enum = requires(Enum given) { names_of(given); };

template <named_enum Enum>
std::string_view name_of(Enum given) {
  return names_of(given)[static_cast<std::size_t>(given)];
}

/// Fails with the nearest name. `kind` says what was being named.
template <named_enum Enum>
Enum parse_name(std::string_view kind, std::string_view name) {
  constexpr auto names = names_of(Enum{});
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == name) { return static_cast<Enum>(i); }
  }
  fail_input("{}", unknown_name(kind, name, strings(names.begin(), names.end())));
}

}  // namespace kduel
