#include "inputs.hpp"

namespace kduel::kernels::histogram {
namespace {

/// [lower, upper) as numbered points: every integer, or as many equal steps as a float's precision resolves.
template <class Sample>
struct value_range {
  using level = level_t<Sample>;
  static constexpr bool whole = std::is_integral_v<Sample>;

  level lower;
  level upper;
  std::uint64_t points;

  explicit value_range(const task& job)
      : lower(static_cast<level>(job.lower)),
        upper(static_cast<level>(job.upper)),
        points(whole ? static_cast<std::uint64_t>(job.upper - job.lower)
                     : std::uint64_t{1} << std::numeric_limits<Sample>::digits) {}

  __device__ level at(std::uint64_t point) const {
    if constexpr (whole) {
      return static_cast<level>(static_cast<std::uint64_t>(lower) + point);
    } else {
      const double share = static_cast<double>(point) / static_cast<double>(points);
      return min(static_cast<level>(lower + (static_cast<double>(upper) - lower) * share), upper);
    }
  }

  __device__ level below(level value) const {
    if constexpr (whole) {
      return static_cast<level>(static_cast<std::uint64_t>(value) - 1);
    } else {
      return nextafter(value, std::numeric_limits<level>::lowest());
    }
  }
};

template <class Sample>
struct sample_generator {
  value_range<Sample> range;
  distribution shape;
  double edge_fraction;
  std::uint64_t count;

  __device__ level_t<Sample> operator()(rng& random) const {
    if (edge_fraction == 0 || !random.chance(edge_fraction)) {
      return range.at(draw(shape, random, count, range.points));
    }
    using limits = std::numeric_limits<Sample>;
    switch (random.below(7)) {
      case 0: return range.lower;
      case 1: return range.below(range.lower);
      case 2: return range.upper;
      case 3: return range.below(range.upper);
      case 4: return limits::lowest();
      case 5: return limits::has_infinity ? limits::infinity() : limits::max();
      default: return limits::quiet_NaN();  // 0 for integers
    }
  }
};

template <class Sample>
struct level_generator {
  value_range<Sample> range;
  spacing spaced;
  std::uint64_t bins;

  __device__ level_t<Sample> operator()(rng& random) const {
    if (random.index() == 0) { return range.lower; }
    if (random.index() == bins) { return range.upper; }
    const auto points = static_cast<double>(range.points);
    const double step =
        static_cast<double>(random.index()) + (spaced == spacing::jittered ? random.uniform() / 2 - 0.25 : 0);
    const double share = step / static_cast<double>(bins);
    double point = spaced == spacing::geometric ? pow(points + 1, share) - 1 : points * share;
    // Jittered levels round down, so that they stay uneven even with one value a bin.
    if (spaced != spacing::jittered) { point += 0.5; }
    return range.at(min(static_cast<std::uint64_t>(point), range.points));
  }
};

template <class T, class Generator>
__global__ void fill(T* elements, std::uint64_t count, std::uint64_t seed, Generator generator) {
  for (std::uint64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    rng random(seed, i);
    elements[i] = static_cast<T>(generator(random));
  }
}

constexpr unsigned blocks = 2048;
constexpr unsigned threads = 256;

}  // namespace

void generate_samples(const task& job, void* samples, distribution shape, double edge_fraction, std::uint64_t seed) {
  job.type.visit([&]<class Sample>() {
    const sample_generator<Sample> generator{value_range<Sample>(job), shape, edge_fraction, job.sample_count()};
    fill<<<blocks, threads, 0, job.stream>>>(static_cast<Sample*>(samples), job.sample_count(), seed, generator);
  });
  check(cudaGetLastError());
}

void generate_levels(const task& job, void* levels, spacing spaced, std::uint64_t seed) {
  job.type.visit([&]<class Sample>() {
    const level_generator<Sample> generator{value_range<Sample>(job), spaced, static_cast<std::uint64_t>(job.bins)};
    fill<<<blocks, threads, 0, job.stream>>>(static_cast<level_t<Sample>*>(levels), generator.bins + 1, mix(seed),
                                             generator);
  });
  check(cudaGetLastError());
}

}  // namespace kduel::kernels::histogram
