// Lays the difference between two sides' times to their kernels, their copies and the gaps between them.
#pragma once

#include <kduel/report/document.hpp>
#include <kduel/report/work_pairs.hpp>

namespace kduel::report {

/// A part of both sides' times.
struct share {
  std::string name;  // short
  double old_s = 0;
  double new_s = 0;
  strings changes;                // such as "registers 32 to 64"
  std::optional<work_pair> work;  // absent for idle time and for overlap

  [[nodiscard]] double growth_s() const { return new_s - old_s; }
};

struct breakdown {
  std::vector<share> shares;          // in the order of the launch
  std::vector<std::size_t> culprits;  // those that account for the verdict, most first; none if it shows no change
  double growth_s = 0;                // of the whole
};

/// Empty unless both sides of the row have `launched`.
breakdown breakdown_of(const row& compared);

/// "scramble +588 us (registers 48 to 24)", or empty.
std::string culprits_text(const breakdown& parts);

/// The sides' work side by side.
section breakdown_section(const breakdown& parts, std::string title);

/// For the `most` worst of the rows that are slower, and then of those that are faster if `also_faster`.
sections breakdown_sections(const result& reported, const std::vector<group>& groups, std::size_t most,
                            bool also_faster);

}  // namespace kduel::report
