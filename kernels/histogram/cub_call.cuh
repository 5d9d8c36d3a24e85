// Calls cub::DeviceHistogram. Each combination of types and channels is two kernels, which makes this most of the
// workload's compile time: cub_even.cu and cub_range.cu take half each.
#pragma once

#include "variants.hpp"

#include <cub/device/device_histogram.cuh>
#include <cuda/std/array>

namespace kduel::kernels::histogram {

void run_cub_range(const task& job, scratch_space& scratch);

template <int Count, class T>
cuda::std::array<T, Count> for_each_channel(T first, int step = 0) {
  cuda::std::array<T, Count> values{};
  for (int channel = 0; channel < Count; ++channel) { values[channel] = first + channel * step; }
  return values;
}

/// CCCL 2, which comes with CUDA 12, takes a pointer where CCCL 3 takes the array.
template <class Array>
auto as_argument(Array&& values) {
#if CUB_VERSION < 300000
  return values.data();
#else
  return values;
#endif
}

/// One of `Levels` means range, and two mean even. Offsets are int, as in CUB's benchmarks.
template <int Channels, int Active, class Sample, class Counter, class... Levels>
void call_cub(const task& job, scratch_space& scratch, Levels... levels) {
  const auto* samples = static_cast<const Sample*>(job.samples);
  auto counts = for_each_channel<Active>(static_cast<Counter*>(job.counts), job.bins);
  auto level_counts = for_each_channel<Active>(job.bins + 1);
  const auto pixels = static_cast<int>(job.pixels);
  if constexpr (sizeof...(Levels) == 1) {
    check(cub::DeviceHistogram::MultiHistogramRange<Channels, Active>(
        scratch.data, scratch.bytes, samples, as_argument(counts), as_argument(level_counts),
        as_argument(for_each_channel<Active>(levels))..., pixels, job.stream));
  } else {
    check(cub::DeviceHistogram::MultiHistogramEven<Channels, Active>(
        scratch.data, scratch.bytes, samples, as_argument(counts), as_argument(level_counts),
        as_argument(for_each_channel<Active>(levels))..., pixels, job.stream));
  }
}

template <class Sample, class... Levels>
void dispatch_cub(const task& job, scratch_space& scratch, Levels... levels) {
  job.visit_counter([&]<class Counter>() {
    const auto is = [&](int channels, int active) { return job.channels == channels && job.active_channels == active; };
    if (is(1, 1)) { return call_cub<1, 1, Sample, Counter>(job, scratch, levels...); }
    if (is(4, 3)) { return call_cub<4, 3, Sample, Counter>(job, scratch, levels...); }
    if constexpr (sizeof(Counter) == sizeof(unsigned)) {
      if (is(2, 2)) { return call_cub<2, 2, Sample, Counter>(job, scratch, levels...); }
      if (is(3, 3)) { return call_cub<3, 3, Sample, Counter>(job, scratch, levels...); }
      if (is(4, 4)) { return call_cub<4, 4, Sample, Counter>(job, scratch, levels...); }
    }
    skip("cub is built for one channel, for three of four, and with 32-bit counters for all of 2, 3 or 4");
  });
}

}  // namespace kduel::kernels::histogram
