// The rules that name a likely cause. Each is tested on recorded counters of kernels that have it, and that lack it.
#pragma once

#include <kduel/explain/counters.hpp>

namespace kduel::explain {

struct cause {
  std::string name;      // "bank conflicts"
  std::string evidence;  // a sentence about the slower kernel, with the faster one's figures beside its own
  double part = 0;       // of the difference, that it could account for: an estimate, and at most 1
};

/// The likeliest first. Empty if no rule fits.
std::vector<cause> likely_causes(const counters& fast, const counters& slow);

}  // namespace kduel::explain
