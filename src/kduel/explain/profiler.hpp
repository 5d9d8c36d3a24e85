// Runs a command under ncu, and reads the profile that it leaves.
#pragma once

#include <kduel/base/files.hpp>
#include <kduel/explain/counters.hpp>

namespace kduel::explain {

struct profile_request {
  strings command;        // which makes `profiled` launches of the two sides
  launched_list kernels;  // all that the two sides launch
  strings functions;      // the names, without template arguments, of those to read
  bool flushes_caches = true;
  fs::path file;  // ends in .ncu-rep
};

struct profile {
  std::vector<counters> launches;
  fs::path file;
  std::string why_none;  // with the remedy
};

/// A missing or failing ncu is no failure: `why_none` then says what to do.
profile take_profile(const profile_request& request);

/// Empty if ncu cannot show it.
kernel_facts machine_code_of(const profile& taken, const counters& launch);

}  // namespace kduel::explain
