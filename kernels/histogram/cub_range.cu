// The `cub` variant, for bins between given levels.
#include "cub_call.cuh"

namespace kduel::kernels::histogram {

void run_cub_range(const task& job, scratch_space& scratch) {
  job.type.visit(
      [&]<class Sample>() { dispatch_cub<Sample>(job, scratch, static_cast<const level_t<Sample>*>(job.levels)); });
}

}  // namespace kduel::kernels::histogram
