// What a guard band holds. It depends on the address, so that copying one band over another shows too.
#pragma once

#include <kduel/measure/region.hpp>
#include <kduel/workload/rng.hpp>

namespace kduel {

/// Paints, or counts the wrong bytes of, the part of `band` that lies in its `number`-th aligned 8-byte word.
template <bool Paints>
KDUEL_ANYWHERE unsigned visit_band_word(region band, std::size_t number, std::uint64_t salt) {
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(band.data) % 8;
  std::byte* word = band.data - lead + 8 * number;
  // No byte is zero, which is what stray writes most often hold.
  const std::uint64_t pattern = mix(reinterpret_cast<std::uintptr_t>(word) + salt) | 0x0101010101010101ULL;
  if (word >= band.data && word + 8 <= band.data + band.bytes) {
    auto* whole = reinterpret_cast<std::uint64_t*>(word);
    if (Paints) { *whole = pattern; }
    if (Paints || *whole == pattern) { return 0; }
  }
  unsigned wrong = 0;
  for (unsigned i = 0; i < 8; ++i) {
    if (word + i < band.data || word + i >= band.data + band.bytes) { continue; }
    const auto right = static_cast<std::byte>(pattern >> (8 * i));
    if (Paints) { word[i] = right; }
    wrong += word[i] != right ? 1 : 0;
  }
  return wrong;
}

KDUEL_ANYWHERE inline std::size_t words_in_band(region band) {
  return (reinterpret_cast<std::uintptr_t>(band.data) % 8 + band.bytes + 7) / 8;
}

}  // namespace kduel
