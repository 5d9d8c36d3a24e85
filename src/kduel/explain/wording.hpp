// How counters are spelled.
#pragma once

#include <kduel/report/wording.hpp>

namespace kduel::explain {

/// "779 million"
inline std::string amount_text(double amount) {
  for (const auto& [unit, word] :
       {std::pair(1e9, " billion"), std::pair(1e6, " million"), std::pair(1e3, " thousand")}) {
    if (amount >= 0.9995 * unit) { return report::figure_text(amount / unit, 3, word); }
  }
  return report::figure_text(amount, 1);
}

inline std::string mean_text(double mean) { return report::figure_text(mean, mean < 9.95 ? 2 : 3); }

inline std::string percent_text(double percent) { return report::figure_text(percent, percent < 9.95 ? 2 : 1, "%"); }

}  // namespace kduel::explain
