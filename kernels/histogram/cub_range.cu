// The `cub` variant, for bins between given levels.
#include "cub_call.cuh"

namespace kduel::kernels::histogram {

void run_cub_range(const task& job, scratch_space& scratch) {
  job.type.visit([&]<class Sample>() {
    // CUB only reads the levels, but that of CUDA 12.4 does not compile if they are const.
    using level = std::conditional_t<(CUB_VERSION < 300000), level_t<Sample>, const level_t<Sample>>;
    dispatch_cub<Sample>(job, scratch, static_cast<level*>(const_cast<void*>(job.levels)));
  });
}

}  // namespace kduel::kernels::histogram
