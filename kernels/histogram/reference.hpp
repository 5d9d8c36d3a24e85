// The right answer, written as the rules are stated and with nothing from any variant. Host and device run this code.
#pragma once

#include "task.hpp"

namespace kduel::kernels::histogram {

template <class Sample>
class reference {
 public:
  static constexpr std::int64_t not_counted = -1;

  explicit reference(const task& job)
      : lower_(static_cast<level>(job.lower)),
        upper_(static_cast<level>(job.upper)),
        levels_(static_cast<const level*>(job.levels)),
        bins_(job.bins) {}

  /// The index in the output that a sample of this channel adds one to.
  [[nodiscard]] KDUEL_ANYWHERE std::int64_t counter_of(Sample sample, int channel) const {
    const std::int64_t bin = levels_ == nullptr ? even_bin(sample) : levels_up_to(sample) - 1;
    return bin >= 0 && bin < bins_ ? channel * bins_ + bin : not_counted;
  }

 private:
  using level = level_t<Sample>;

  [[nodiscard]] KDUEL_ANYWHERE std::int64_t even_bin(level x) const {
    if (!(x >= lower_ && x < upper_)) { return not_counted; }
    if constexpr (std::is_floating_point_v<level>) {
      const level scale = static_cast<level>(bins_) / (upper_ - lower_);
      const auto bin = static_cast<std::int64_t>((x - lower_) * scale);
      return bin < bins_ ? bin : bins_ - 1;
    } else {
      using wide = std::conditional_t<sizeof(level) == sizeof(std::int64_t), __int128_t, std::int64_t>;
      return static_cast<std::int64_t>((wide{x} - lower_) * bins_ / (wide{upper_} - lower_));
    }
  }

  /// How many levels are <= x, found one bit at a time.
  [[nodiscard]] KDUEL_ANYWHERE std::int64_t levels_up_to(level x) const {
    std::int64_t bit = 1;
    while (2 * bit <= bins_ + 1) { bit *= 2; }
    std::int64_t count = 0;
    for (; bit != 0; bit /= 2) {
      if (count + bit <= bins_ + 1 && levels_[count + bit - 1] <= x) { count += bit; }
    }
    return count;
  }

  level lower_;
  level upper_;
  const level* levels_;
  std::int64_t bins_;
};

/// Adds to 64-bit `counts` on the host. `sample_at` lets a test supply more samples than memory holds.
template <class Sample, class SampleAt>
void count_on_host(const task& job, SampleAt sample_at, std::uint64_t* counts) {
  const reference<Sample> rules(job);
  for (int channel = 0; channel < job.active_channels; ++channel) {
    for (std::uint64_t pixel = 0; pixel < job.pixels; ++pixel) {
      const std::int64_t counter = rules.counter_of(sample_at(pixel * job.channels + channel), channel);
      if (counter != rules.not_counted) { ++counts[counter]; }
    }
  }
}

}  // namespace kduel::kernels::histogram
