// What a workload function fills in: buffers, generators, a reference and variants. Nothing here runs them.
#pragma once

#include <kduel/workload/generator.hpp>
#include <kduel/workload/step.hpp>

namespace kduel {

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

  /// How many floating-point operations one launch does, so that reports can show TFLOP/s.
  void flops(double count) { owner_->set_flops(count); }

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
