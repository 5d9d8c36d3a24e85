// The `cub` variant, and its calls for even bins.
#include "../common/device_limit.cuh"
#include "cub_call.cuh"

namespace kduel::kernels::histogram {
namespace {

template <class Sample, class Level>
void dispatch_even(const task& job, scratch_space& scratch) {
  dispatch_cub<Sample>(job, scratch, static_cast<Level>(job.lower), static_cast<Level>(job.upper));
}

template <class Sample>
void run_cub_even(const task& job, scratch_space& scratch) {
  // CUB does its arithmetic in the type of the levels, and 16 bits are faster where they are enough.
  if constexpr (std::is_same_v<Sample, std::int16_t>) {
    constexpr int most = std::numeric_limits<Sample>::max();
    if (job.upper <= most && job.bins <= most) { return dispatch_even<Sample, Sample>(job, scratch); }
  }
  dispatch_even<Sample, level_t<Sample>>(job, scratch);
}

}  // namespace

const char* run_cub(const task& job, scratch_space& scratch) {
  constexpr std::size_t most_samples = 2'100'000'000;  // an int must also hold the grid's last step past the end
  if (job.sample_count() > most_samples) { skip("cub is built with 32-bit offsets, for up to 2.1e9 samples"); }
  if (job.levels == nullptr) {
    job.type.visit([&]<class Sample>() { run_cub_even<Sample>(job, scratch); });
  } else {
    run_cub_range(job, scratch);
  }
  skip_if_beyond_the_card(scratch.bytes);
  return nullptr;
}

}  // namespace kduel::kernels::histogram
