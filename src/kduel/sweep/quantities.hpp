// Settings that a sweep file and the command line spell alike. Each parser fails as bad input.
#pragma once

#include <kduel/base/value.hpp>

namespace kduel {

/// "2%" as 0.02. A bare number is refused, since 2 and 0.02 could each mean either.
double parse_percentage(const value& given);

/// A percentage above zero.
double parse_threshold(const value& given);

/// A positive number, with or without "s".
double parse_seconds(const value& given);

std::uint64_t parse_seed(const value& given);

struct shard {
  int index = 1;
  int count = 1;

  /// Cases are dealt out in turn, which spreads the large ones.
  [[nodiscard]] bool holds(std::size_t case_number) const { return static_cast<int>(case_number % count) == index - 1; }
};

/// "2/4"
shard parse_shard(std::string_view text);

}  // namespace kduel
