// Gives a query's keys and aggregation their static types. All variants use the same ones, so that they differ only
// in how they group.
#pragma once

#include "query.hpp"
#include "tuned/columns.cuh"
#include "tuned/operators.cuh"

namespace kduel::kernels::groupby {

template <class Action>
void with_keys(const query& asked, Action action) {
  visit(asked.types.key, [&]<class T, int Parts>() {
    tuned_groupby::key_columns<T, Parts> keys{.valid = asked.key_valid,
                                              .rows = asked.rows,
                                              .group_sizes = asked.group_sizes,
                                              .group_count = asked.group_count};
    for (int part = 0; part < Parts; ++part) {
      keys.parts[part] = static_cast<const T*>(asked.key_parts[part]);
      keys.group_parts[part] = static_cast<T*>(asked.group_parts[part]);
    }
    action(keys);
  });
}

template <class Action>
void with_operator(const query_types& types, Action action) {
  visit(types.value, [&]<class T>() {
    if (types.operation == aggregation::sum) {
      action(tuned_groupby::sum<T>{});
    } else {
      action(types.operation == aggregation::min ? tuned_groupby::minimum<T> : tuned_groupby::maximum<T>);
    }
  });
}

}  // namespace kduel::kernels::groupby
