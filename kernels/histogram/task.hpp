// One histogram to compute, with its types as run-time values, so that each variant is compiled once and on its own.
#pragma once

#include <kduel/workload/axis.hpp>

namespace kduel::kernels::histogram {

using sample_types = one_of<std::int8_t, std::uint8_t, std::int16_t, std::int32_t, std::int64_t, float, double>;

/// Levels of narrow integers are int, so that a range can end just above the type's largest value.
template <class Sample>
using level_t = decltype(+Sample{});

struct task {
  sample_types type;
  const void* samples = nullptr;
  std::uint64_t pixels = 0;
  int channels = 1;
  int active_channels = 1;
  int bins = 1;
  long double lower = 0;  // holds every value of every sample type
  long double upper = 1;
  const void* levels = nullptr;  // bins + 1 of level_t; null for even bins
  void* counts = nullptr;        // `bins` for each active channel
  int counter_bits = 32;
  CUstream_st* stream = nullptr;

  [[nodiscard]] std::size_t sample_count() const { return pixels * channels; }
  [[nodiscard]] std::size_t counter_count() const { return static_cast<std::size_t>(bins) * active_channels; }

  /// Calls `action.template operator()<Counter>()`. These two are the types that atomicAdd takes.
  template <class Action>
  void visit_counter(Action action) const {
    one_of<unsigned, unsigned long long>{counter_bits == 64 ? 1U : 0U}.visit(action);
  }
};

}  // namespace kduel::kernels::histogram
