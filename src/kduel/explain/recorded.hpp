// For the tests: results and ncu's tables, as they were recorded on an H100.
#pragma once

#include <kduel/base/files.hpp>
#include <kduel/explain/counters.hpp>

namespace kduel::explain {

inline fs::path recorded(const std::string& name) { return fs::path(KDUEL_TESTDATA) / name; }

inline std::vector<counters> recorded_counters(const std::string& name) {
  return parse_counters(read_file(recorded(name + ".csv")));
}

}  // namespace kduel::explain
