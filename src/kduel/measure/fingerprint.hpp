// The fingerprint of memory is a sum over its 64-bit words, so any number of threads can add to it in any order.
#pragma once

#include <kduel/workload/rng.hpp>

namespace kduel {

/// A bijection of `word` at each position, so a change to one word always shows.
KDUEL_ANYWHERE constexpr std::uint64_t fingerprint_term(std::uint64_t word, std::uint64_t position) {
  return mix(word + position * 0x9e3779b97f4a7c15ULL);
}

/// The term for the bytes after the last whole word.
KDUEL_ANYWHERE inline std::uint64_t fingerprint_tail(const std::byte* data, std::size_t bytes) {
  std::uint64_t word = 0;
  for (std::size_t i = bytes / 8 * 8; i < bytes; ++i) { word = word << 8U | static_cast<std::uint64_t>(data[i]); }
  return fingerprint_term(word, bytes / 8);
}

}  // namespace kduel
