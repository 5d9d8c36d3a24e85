// The variants and the reference. Each has CUB's convention: given no scratch, it only says how much it needs.
// A variant returns the name of the path that it takes, or null if that is a library's own affair.
#pragma once

#include "task.hpp"

namespace tuned_histogram {
struct tuning;
}

namespace kduel::kernels::histogram {

struct scratch_space {
  void* data = nullptr;
  std::size_t bytes = 0;
};

const char* run_cub(const task& job, scratch_space& scratch);

/// `shared_dynamic`. With a budget of 0 it is `global_private`.
const char* run_private_counters(const task& job, scratch_space& scratch, std::size_t smem_budget);

const char* run_tuned(const task& job, scratch_space& scratch, const tuned_histogram::tuning& tune);

void run_reference(const task& job, scratch_space& scratch);

}  // namespace kduel::kernels::histogram
