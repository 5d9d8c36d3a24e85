// What a workload function fills in: buffers, generators, a reference and variants. Nothing here runs them.
#pragma once

#include <kduel/workload/context.hpp>
#include <kduel/workload/errors.hpp>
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
// A module has its own copy of the CUDA runtime, so only code inside it can see that a launch was rejected.
[[gnu::visibility("hidden")]] inline void (*check_launches)() = nullptr;

#ifdef __CUDACC__
[[gnu::visibility("hidden")]] inline const bool launches_are_checked = [] {
  check_launches = [] {
    const cudaError_t status = cudaGetLastError();
    if (status != cudaSuccess) { throw error(cudaGetErrorString(status)); }
  };
  return true;
}();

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

template <class Buffer, class Generator>
auto element_filler(Buffer buffer, Generator generator) {
  return [=](host_inputs h) mutable {
    const std::uint64_t seed = h.seed();
    std::uint64_t index = 0;
    for (auto& element : h[buffer]) {
      rng random(seed, index++);
      element = static_cast<std::remove_reference_t<decltype(element)>>(generator(random));
    }
  };
}

template <class OnHost, class OnDevice, class Action>
abi::step make_step(Action action) {
  constexpr bool on_host = std::is_invocable_v<Action&, OnHost>;
  static_assert(on_host != std::is_invocable_v<Action&, OnDevice>,
                "a step takes kduel::host or kduel::device (a generator: kduel::host_inputs or kduel::device_inputs)");
  using context = std::conditional_t<on_host, OnHost, OnDevice>;
  const auto call = [](void* object, abi::context& given) {
    (*static_cast<Action*>(object))(context(given));
    if (!on_host && check_launches != nullptr) { check_launches(); }
  };
  const auto destroy = [](void* object) { delete static_cast<Action*>(object); };
  return {new Action(static_cast<Action&&>(action)), call, destroy, context::where};
}
}  // namespace detail

/// The untimed steps that may surround a variant. They chain.
// NOLINTBEGIN(modernize-use-nodiscard)
class variant_steps {
 public:
  variant_steps(abi::declarations& owner, int number) : owner_(&owner), number_(number) {}

  /// Runs once for each set of inputs, before any launch.
  template <class Action>
  variant_steps setup(Action action) const {
    return set(abi::variant_stage::setup, static_cast<Action&&>(action));
  }

  /// Runs before every launch.
  template <class Action>
  variant_steps before_each(Action action) const {
    return set(abi::variant_stage::before_each, static_cast<Action&&>(action));
  }

  /// Runs after every launch: the place to copy what a library returned into the outputs, and to free it.
  template <class Action>
  variant_steps collect(Action action) const {
    return set(abi::variant_stage::collect, static_cast<Action&&>(action));
  }

 private:
  friend class problem;

  template <class Action>
  variant_steps set(abi::variant_stage stage, Action action) const {
    owner_->set_step(number_, stage, detail::make_step<host, device>(static_cast<Action&&>(action)));
    return *this;
  }

  abi::declarations* owner_;
  int number_;
};
// NOLINTEND(modernize-use-nodiscard)

class problem {
 public:
  explicit problem(abi::declarations& owner) : owner_(&owner) {}

  /// An input that `generate` or a .npy file fills.
  template <class T>
  input_buffer<T> input(abi::text name, std::size_t count) {
    return {add<T>(name, abi::buffer_role::input, count)};
  }

  /// An input whose every element is `generator(rng&)`.
  template <class T, class Generator>
  input_buffer<T> input(abi::text name, std::size_t count, Generator generator) {
    return filled(input<T>(name, count), generator);
  }

  template <class T>
  output_buffer<T> output(abi::text name, std::size_t count) {
    return {add<T>(name, abi::buffer_role::output, count)};
  }

  /// Generated like an input and compared like an output. It is restored, untimed, before each launch.
  template <class T>
  output_buffer<T> in_place(abi::text name, std::size_t count) {
    return {add<T>(name, abi::buffer_role::in_place, count)};
  }

  template <class T, class Generator>
  output_buffer<T> in_place(abi::text name, std::size_t count, Generator generator) {
    return filled(in_place<T>(name, count), generator);
  }

  /// Fills inputs that depend on each other. Generators run in the order in which they were declared.
  template <class Action>
  void generate(Action action) {
    owner_->add_generator(abi::no_buffer, detail::make_step<host_inputs, device_inputs>(static_cast<Action&&>(action)));
  }

  /// Computes the right answer. Its outputs start at zero.
  template <class Action>
  void reference(Action action) {
    owner_->set_reference(detail::make_step<host, device>(static_cast<Action&&>(action)));
  }

  /// The code that is timed. Its outputs start as rubbish.
  template <class Action>
  variant_steps variant(abi::text name, Action action) {
    return variant_steps(*owner_, owner_->add_variant(name))
        .set(abi::variant_stage::launch, static_cast<Action&&>(action));
  }

 private:
  template <class T>
  detail::handle add(abi::text name, abi::buffer_role role, std::size_t count) {
    return {owner_, owner_->add_buffer(name, role, detail::element_type_of<T>(), count), count};
  }

  template <class Buffer, class Generator>
  Buffer filled(Buffer buffer, const Generator& generator) {
    owner_->add_generator(buffer.number,
                          detail::make_step<host_inputs, device_inputs>(detail::element_filler(buffer, generator)));
    return buffer;
  }

  abi::declarations* owner_;
};

}  // namespace kduel
