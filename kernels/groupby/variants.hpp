// The variants, and the reference that they are held against.
#pragma once

#include "query.hpp"
#include "replication.hpp"
#include "tuned/plan.hpp"

namespace kduel::kernels::groupby {

void run_reference(device d, const query& asked);

/// How a baseline adds rows to its slots in shared memory.
enum class aggregation_kernel {
  lean,            // compiled for each type, with several rows in flight
  cudf,            // as cuDF does, which sets a slot's validity byte by compare-and-swap
  cudf_plain_flag  // the same, but by a plain store
};

struct baseline_options {
  replication_rule rule = replication_rule::fixed32;
  u32 slot_budget = 0;
  aggregation_kernel kernel = aggregation_kernel::lean;
  u32 most_shared_bytes = ~0U;  // stands in for a card with less shared memory
};

/// Copies the tables of columns to the device, untimed. It must come before `run_baseline`.
void prepare_baseline(device d, const query& asked);
void run_baseline(device d, const query& asked, const baseline_options& options);
void note_baseline(device d, const query& asked);

tuned_groupby::tuning device_tuning();
void run_tuned(device d, const query& asked, const tuned_groupby::tuning& tuned);
void note_tuned(device d, const query& asked, const tuned_groupby::tuning& tuned);

}  // namespace kduel::kernels::groupby
