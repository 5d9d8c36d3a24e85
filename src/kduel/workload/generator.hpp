// Fills a buffer from a generator of single elements, on the host or on the GPU.
#pragma once

#include <kduel/workload/context.hpp>
#include <kduel/workload/rng.hpp>

namespace kduel {

/// Marks an element generator as device code: a functor, or a `__device__` lambda.
template <class Generator>
struct on_device {
  Generator generator;
};
template <class Generator>
on_device(Generator) -> on_device<Generator>;

namespace detail {
#ifdef __CUDACC__
template <class T, class Generator>
__global__ void generate_elements(T* elements, std::size_t count, std::uint64_t seed, Generator generator) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += stride) {
    rng random(seed, i);
    elements[i] = static_cast<T>(generator(random));
  }
}

template <class Buffer, class Generator>
auto element_filler(Buffer buffer, on_device<Generator> marked) {
  return [=](device_inputs d) {
    generate_elements<<<2048, 256, 0, d.stream()>>>(d[buffer], buffer.size(), d.seed(), marked.generator);
  };
}
#endif

/// Below this, starting threads would cost more than it saves.
inline constexpr std::size_t least_parallel_count = std::size_t{1} << 18U;

template <class T, class Generator>
class host_filler {
 public:
  host_filler(std::span<T> elements, std::uint64_t seed, Generator& generator)
      : elements_(elements), seed_(seed), generator_(&generator) {}

  void fill(abi::context& context) {
    if constexpr (std::is_invocable_v<const Generator&, rng&>) {
      if (elements_.size() >= least_parallel_count && keeps_no_state() && filled_in_parallel(context)) { return; }
    }
    fill_range(0, elements_.size());
  }

 private:
  [[nodiscard]] T element(std::size_t index) const {
    rng random(seed_, index);
    return static_cast<T>((*generator_)(random));
  }

  void fill_range(std::size_t first, std::size_t end) const {
    for (std::size_t i = first; i < end; ++i) { elements_[i] = element(i); }
  }

  // Bytes are compared, so that NaN equals itself. Padding that differs only costs the threads.
  static bool same(const void* a, const void* b) { return __builtin_memcmp(a, b, sizeof(T)) == 0; }

  [[nodiscard]] bool comes_again(std::size_t index) const {
    const T again = element(index);
    return same(&again, &elements_[index]);
  }

  /// Asks for the first elements again: at once, which shows most state in two calls, and then backwards, which shows
  /// a value carried over from the element before. Values that are all alike show nothing.
  [[nodiscard]] bool keeps_no_state() const {
    constexpr std::size_t probed = 1024;
    bool varied = false;
    for (std::size_t i = 0; i < probed; ++i) {
      elements_[i] = element(i);
      if (!comes_again(i)) { return false; }
      varied = varied || !same(&elements_[i], &elements_[0]);
    }
    for (std::size_t i = probed; i-- > 0;) {
      if (!comes_again(i)) { return false; }
    }
    return varied;
  }

  /// False if the generator threw. It will throw again on the calling thread, where that can be reported.
  bool filled_in_parallel(abi::context& context) {
    const auto work = [](void* object, std::size_t first, std::size_t end) {
      auto* self = static_cast<host_filler*>(object);
      try {
        self->fill_range(first, end);
      } catch (...) { __atomic_store_n(&self->threw_, true, __ATOMIC_RELAXED); }
    };
    context.in_parallel(elements_.size(), work, this);
    return !threw_;
  }

  std::span<T> elements_;
  std::uint64_t seed_;
  Generator* generator_;
  bool threw_ = false;
};

template <class Buffer, class Generator>
auto element_filler(Buffer buffer, Generator generator) {
  return [=](host_inputs h) mutable { host_filler(h[buffer], h.seed(), generator).fill(abi_context_of(h)); };
}
}  // namespace detail

}  // namespace kduel
