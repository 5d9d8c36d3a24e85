// Runs a query through tuned/groupby.cuh.
#include "tuned/groupby.cuh"
#include "typed_query.cuh"
#include "variants.hpp"

#include <vector>

namespace kduel::kernels::groupby {
namespace {

void* scratch_for(device d, const query& asked, const tuned_groupby::tuning& tuned) {
  std::size_t bytes = 0;
  with_keys(asked, [&](const auto& keys) {
    with_operator(asked.types, [&]<class Op>(Op /*op*/) {
      bytes = tuned_groupby::scratch_bytes<Op>(tuned, keys, asked.columns.size());
    });
  });
  return d.scratch(bytes);
}

}  // namespace

tuned_groupby::tuning device_tuning() {
  tuned_groupby::tuning tuned;
  check(tuned_groupby::tuning_for_device(tuned));
  return tuned;
}

void run_tuned(device d, const query& asked, const tuned_groupby::tuning& tuned) {
  void* const scratch = scratch_for(d, asked, tuned);
  with_operator(asked.types, [&]<class Op>(Op op) {
    std::vector<tuned_groupby::value_column<Op>> columns(asked.columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const column& given = asked.columns[i];
      columns[i] = {static_cast<const typename Op::value*>(given.values), given.valid,
                    static_cast<typename Op::result*>(given.results), given.result_valid};
    }
    with_keys(asked,
              [&](const auto& keys) { check(tuned_groupby::groupby(tuned, keys, op, columns, scratch, d.stream())); });
  });
}

void note_tuned(device d, const query& asked, const tuned_groupby::tuning& tuned) {
  if (asked.rows == 0) { return; }
  tuned_groupby::plan chosen;
  check(tuned_groupby::read_plan(chosen, scratch_for(d, asked, tuned), d.stream()));
  constexpr const char* paths[] = {"private_slots", "shared_atomics", "global_atomics", "block_sort"};
  d.note("path", paths[static_cast<int>(chosen.route)]);
  d.note("factor", chosen.replicas);
  d.note("passes", chosen.passes);
  d.note("stages", chosen.stages);
}

}  // namespace kduel::kernels::groupby
