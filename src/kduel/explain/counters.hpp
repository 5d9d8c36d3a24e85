// The hardware counters that kduel asks ncu for, and how its answers are read.
#pragma once

#include <kduel/base/launched.hpp>
#include <kduel/compile/build_facts.hpp>

#include <limits>

namespace kduel::explain {

/// A counter that the card lacks is NaN. Every comparison with it is false, so no rule that needs it can fire.
inline constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// Of one launch of one kernel.
struct counters {
  int number = 0;      // in the profile, from 0
  std::string ranges;  // the NVTX ranges around it
  std::string name;    // as `launched` has it
  extent grid{};
  extent block{};
  kernel_facts code;

  double nanoseconds = unknown;
  double cycles = unknown;
  double active_cycles = unknown;  // in which the average multiprocessor had a warp
  double multiprocessors = unknown;
  double occupancy = unknown;  // achieved, in percent, over the whole card and the whole launch

  double instructions = unknown;       // by warps
  double lane_instructions = unknown;  // by the lanes that were switched on
  double fp64_instructions = unknown;

  double memory_bytes = unknown;
  double memory_bus_bits = unknown;
  double memory_khz = unknown;
  double l2_sectors = unknown;
  double l2_hit_rate = unknown;
  double l1_hit_rate = unknown;
  double load_requests = unknown;
  double load_sectors = unknown;
  double store_requests = unknown;
  double store_sectors = unknown;
  double local_load_sectors = unknown;
  double local_store_sectors = unknown;

  double load_conflicts = unknown;  // these are in shared memory
  double store_conflicts = unknown;
  double atomic_conflicts = unknown;
  double shared_atomics = unknown;
  double shared_atomic_wavefronts = unknown;

  double atomic_sectors = unknown;  // these are in global memory
  double reduction_sectors = unknown;
  double l2_cycles = unknown;
  double busiest_atomic_cycles = unknown;  // of the slices of L2
  double average_atomic_cycles = unknown;

  std::map<std::string, double> stalls;  // by reason in words: the cycles that a warp waits for each instruction

  [[nodiscard]] double sm_cycles() const { return cycles * multiprocessors; }
  [[nodiscard]] double active_lanes() const { return lane_instructions / instructions; }
  [[nodiscard]] double bank_conflicts() const { return load_conflicts + store_conflicts; }
  [[nodiscard]] double local_sectors() const { return local_load_sectors + local_store_sectors; }
  [[nodiscard]] double busy_share() const { return active_cycles / cycles; }
};

inline constexpr double sector_bytes = 32;

/// For ncu's --metrics.
std::string metric_names();

/// From `--page raw --csv --print-units base --print-kernel-base mangled`. What is no such table gives nothing.
std::vector<counters> parse_counters(std::string_view table);

/// From `--page source --csv`, for one launch.
kernel_facts parse_machine_code(std::string_view table);

}  // namespace kduel::explain
