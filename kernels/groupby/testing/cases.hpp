// The inputs on which both the reference and the variants are tested.
#pragma once

#include "../../common/distribution.hpp"
#include "table.hpp"

namespace kduel::kernels::groupby::testing {

/// Its answer is worked out without running any groupby.
struct hard_case {
  std::string name;
  table given;
  answer expected;
};

const std::vector<hard_case>& hard_cases();

struct table_recipe {
  query_types types;
  u32 rows = 0;
  u32 cardinality = 1;
  u32 columns = 1;
  distribution shape = distribution::uniform;
  double null_fraction = 0;
};

/// Draws keys and values as the workload does. With nulls, some columns have none and floats get NaN too.
table random_table(const table_recipe& recipe, std::uint64_t seed);

/// Goes through all 36 combinations of types with `seed`, and draws the rest from it.
table_recipe random_recipe(std::uint64_t seed, u32 most_rows);

}  // namespace kduel::kernels::groupby::testing
