// What compiling a side cost, and what the compiler made of it.
#pragma once

#include <kduel/base/text.hpp>
#include <kduel/stats/verdict.hpp>

#include <cstdint>
#include <map>

namespace kduel {

struct kernel_facts {
  std::string name;  // demangled, and possibly very long
  std::int64_t registers = 0;
  std::int64_t shared_bytes = 0;
  std::int64_t stack_bytes = 0;
  std::int64_t spill_bytes = 0;  // stores and loads
  std::int64_t instructions = 0;
  std::map<std::string, std::int64_t> opcodes;  // atomics, local-memory traffic and global loads, by full name
  std::string arch;                             // such as "sm_90": a kernel is listed once for each
};

struct side_build {
  std::string label;
  std::string against;   // the label of an earlier side of the unit, or empty
  double compile_s = 0;  // CPU time: the median of compile_samples_s
  std::vector<double> compile_samples_s;
  std::optional<interval> compile_interval_s;  // from the least sample to the greatest, given repeats
  std::map<std::string, double> phases_s;
  std::int64_t peak_memory_bytes = 0;
  std::int64_t code_bytes = 0;
  std::vector<kernel_facts> kernels;
  std::optional<bool> identical_code;  // to `against`; absent where that could not be told
  strings remarks;                     // such as a shared atomic that became a retry loop
  strings limits_exceeded;             // each says which limit, and by how much

  /// Of the kernel that has the most.
  [[nodiscard]] std::int64_t registers() const {
    std::int64_t most = 0;
    for (const auto& kernel : kernels) { most = std::max(most, kernel.registers); }
    return most;
  }

  [[nodiscard]] std::int64_t spill_bytes() const {
    std::int64_t total = 0;
    for (const auto& kernel : kernels) { total += kernel.spill_bytes; }
    return total;
  }
};

/// One thing that was compiled for every side: a workload's sources, or an entry of the sweep's "builds".
struct build_unit {
  std::string name;
  std::string workload;
  std::string arch;  // such as "sm_80 sm_90"; empty for host code
  std::vector<side_build> sides;
};

}  // namespace kduel
