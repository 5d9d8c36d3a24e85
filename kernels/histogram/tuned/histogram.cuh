// A device-wide histogram with a CUB-style call. This folder needs only the CUDA runtime, C++20 and
// --expt-relaxed-constexpr; include this file.
//
// Call once with a null `scratch` to get its size, which is at most that of the input plus the output, then again to
// run. All work goes on `stream`; nothing is allocated and nothing waits. `counts` gets `bins` 32- or 64-bit counters
// for each active channel, and need not be zeroed. Bins are half-open; NaN and samples outside them are not counted.
#pragma once

#include "launch.cuh"

namespace tuned_histogram {

struct options {
  int channels = 1;         // interleaved samples a pixel, up to 4
  int active_channels = 0;  // how many of them, from the first, are counted; 0 means all
  tuning tune{};
  plan* chosen = nullptr;  // if given, receives the plan
};

namespace detail {
template <class Sample, class Counter, class Rule>
cudaError_t run(void* scratch, std::size_t& scratch_bytes, const Sample* samples, u64 pixels, Counter* counts, int bins,
                const Rule& rule, cudaStream_t stream, const options& given) {
  static_assert(std::is_integral_v<Counter> && (sizeof(Counter) == 4 || sizeof(Counter) == 8),
                "counters are 32- or 64-bit integers");
  const int active = given.active_channels == 0 ? given.channels : given.active_channels;
  if (active < 1 || active > given.channels || given.channels > 4 || bins > std::numeric_limits<int>::max() / active) {
    return cudaErrorInvalidValue;
  }
  launcher gpu(stream);
  if (gpu.status() != cudaSuccess) { return gpu.status(); }
  const shape problem{.pixels = pixels,
                      .channels = static_cast<u32>(given.channels),
                      .active_channels = static_cast<u32>(active),
                      .bins = static_cast<u32>(bins),
                      .sample_bytes = sizeof(Sample),
                      .counter_bytes = sizeof(Counter),
                      .range = Rule::searches};
  const plan chosen = make_plan(problem, gpu.limits(), given.tune);
  if (given.chosen != nullptr) { *given.chosen = chosen; }
  if (scratch == nullptr) {
    scratch_bytes = chosen.scratch_bytes;
    return cudaSuccess;
  }
  if (scratch_bytes < chosen.scratch_bytes) { return cudaErrorInvalidValue; }
  const output out{counts, problem.bins, sizeof(Counter) == sizeof(u64)};
  launch_plan(gpu, samples, rule, out, problem, chosen, given.tune, scratch);
  return gpu.status();
}
}  // namespace detail

/// Counts in equal bins over [lower, upper). Returns cudaErrorInvalidValue unless bins >= 1 and lower < upper, and for
/// floats unless bins / (upper - lower) is finite and above zero.
template <class Sample, class Counter>
cudaError_t even(void* scratch, std::size_t& scratch_bytes, const Sample* samples, u64 pixels, Counter* counts,
                 int bins, level_t<Sample> lower, level_t<Sample> upper, cudaStream_t stream = nullptr,
                 const options& given = {}) {
  using rule = even_rule<level_t<Sample>>;
  if (bins < 1 || !rule::accepts(lower, upper, bins)) { return cudaErrorInvalidValue; }
  return detail::run(scratch, scratch_bytes, samples, pixels, counts, bins, rule(lower, upper, bins), stream, given);
}

/// Counts between bins + 1 levels in device memory. They may repeat but must not decrease, which cannot be checked
/// without waiting for the device: if they do, the counts mean nothing, but no other memory is touched.
template <class Sample, class Counter>
cudaError_t range(void* scratch, std::size_t& scratch_bytes, const Sample* samples, u64 pixels, Counter* counts,
                  int bins, const level_t<Sample>* levels, cudaStream_t stream = nullptr, const options& given = {}) {
  if (bins < 1) { return cudaErrorInvalidValue; }
  const range_rule<level_t<Sample>> rule{levels, static_cast<u32>(bins)};
  return detail::run(scratch, scratch_bytes, samples, pixels, counts, bins, rule, stream, given);
}

}  // namespace tuned_histogram
