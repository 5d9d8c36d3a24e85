// A task with its memory on the GPU, for tests.
#pragma once

#include <cuda_runtime.h>

#include "../../common/gpu_test.cuh"
#include "../variants.hpp"
#include "examples.hpp"

#include <cstring>
#include <functional>

namespace kduel::kernels::histogram {

using counting = std::function<void(const task&, scratch_space&)>;

class device_case {
 public:
  task job;

  /// The samples start `misalignment` samples into their allocation, and end with it.
  explicit device_case(const task& unbound, bool with_levels, std::size_t misalignment = 0)
      : job(unbound),
        samples_((misalignment + job.sample_count()) * sample_bytes()),
        levels_(with_levels ? (job.bins + 1) * std::max(sample_bytes(), sizeof(int)) : 0) {
    job.samples = samples_.data() + misalignment * sample_bytes();
    job.levels = with_levels ? levels_.data() : nullptr;
  }

  /// The example's samples, `repeats` times over.
  device_case(const example& given, std::size_t repeats) : device_case(repeated(given, repeats), given.bins == 0) {
    job.type.visit([&]<class Sample>() {
      numbers all;
      for (std::size_t i = 0; i < repeats; ++i) { all.insert(all.end(), given.samples.begin(), given.samples.end()); }
      upload(samples(), converted<Sample>(all));
      if (job.levels != nullptr) { upload(levels(), converted<level_t<Sample>>(given.levels)); }
    });
  }

  [[nodiscard]] void* samples() const { return const_cast<void*>(job.samples); }
  [[nodiscard]] void* levels() const { return levels_.data(); }

  [[nodiscard]] std::size_t sample_bytes() const {
    std::size_t bytes = 0;
    job.type.visit([&]<class Sample>() { bytes = sizeof(Sample); });
    return bytes;
  }

  /// Runs into fresh rubbish, with exactly the scratch that `run` asks for.
  [[nodiscard]] counts count(const counting& run) const {
    counts found;
    job.visit_counter([&]<class Counter>() {
      const device_array<Counter> output(job.counter_count());
      task bound = job;
      bound.counts = output.data();
      scratch_space scratch;
      run(bound, scratch);
      const device_array<char> memory(std::max<std::size_t>(scratch.bytes, 1));
      scratch.data = memory.data();
      run(bound, scratch);
      const auto typed = output.to_host();
      found.assign(typed.begin(), typed.end());
    });
    return found;
  }

  template <class T>
  static std::vector<T> download(const void* memory, std::size_t count) {
    std::vector<T> values(count);
    check(cudaMemcpy(values.data(), memory, count * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  static task repeated(const example& given, std::size_t repeats) {
    task longer = given.as_task();
    longer.pixels *= repeats;
    return longer;
  }

  template <class T>
  static void upload(void* memory, const std::vector<T>& values) {
    check(cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  }

  device_array<char> samples_;
  device_array<char> levels_;
};

}  // namespace kduel::kernels::histogram
