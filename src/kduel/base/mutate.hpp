// For the property tests of parsers: seeded damage to a good input.
#pragma once

#include <kduel/workload/rng.hpp>

#include <string>
#include <string_view>

namespace kduel {

/// A few deletions, copies and insertions of characters from `alphabet`.
inline std::string mutated(std::string text, std::string_view alphabet, rng random) {
  for (int edits = 1 + random.below(3); edits > 0 && !text.empty(); --edits) {
    const std::size_t at = random.below(text.size());
    const char letter = alphabet[random.below(alphabet.size())];
    switch (random.below(4)) {
      case 0: text.erase(at, 1 + random.below(4)); break;
      case 1: text.insert(at, text.substr(random.below(text.size()), 1 + random.below(12))); break;
      case 2: text.insert(at, 1, letter); break;
      default: text[at] = letter;
    }
  }
  return text;
}

}  // namespace kduel
