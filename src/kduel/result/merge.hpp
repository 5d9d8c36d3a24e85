// Joins the shards of a run, and repeated runs into a baseline.
#pragma once

#include <kduel/result/result.hpp>

namespace kduel {

struct named_result {
  std::string name;
  result content;
};

struct merge_leniency {
  bool any_gpu = false;
  bool any_build = false;
};

/// Fails as bad input on a shard or a run that is given twice, and on repeats with other code or another timer.
/// Missing shards make the result incomplete.
result merge_results(std::vector<named_result> inputs, merge_leniency allowed);

}  // namespace kduel
