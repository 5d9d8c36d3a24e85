// The `tuned` variant: the header in tuned/, instantiated for the workload's types.
#include "tuned/histogram.cuh"
#include "variants.hpp"

namespace kduel::kernels::histogram {

const char* run_tuned(const task& job, scratch_space& scratch, const tuned_histogram::tuning& tune) {
  tuned_histogram::plan chosen;
  const tuned_histogram::options options{job.channels, job.active_channels, tune, &chosen};
  job.type.visit([&]<class Sample>() {
    job.visit_counter([&]<class Counter>() {
      using level = level_t<Sample>;
      const auto* samples = static_cast<const Sample*>(job.samples);
      auto* counts = static_cast<Counter*>(job.counts);
      if (job.levels == nullptr) {
        check(tuned_histogram::even(scratch.data, scratch.bytes, samples, job.pixels, counts, job.bins,
                                    static_cast<level>(job.lower), static_cast<level>(job.upper), job.stream, options));
      } else {
        check(tuned_histogram::range(scratch.data, scratch.bytes, samples, job.pixels, counts, job.bins,
                                     static_cast<const level*>(job.levels), job.stream, options));
      }
    });
  });
  return chosen.name();
}

}  // namespace kduel::kernels::histogram
