// The argument of every step. Its type says where the step runs, and turns handles into memory.
#pragma once

#include <kduel/workload/buffer.hpp>

#include <span>

namespace kduel {

namespace detail {
/// Inputs are writable only for generators.
template <abi::place Where, bool Generating>
class basic_context {
 public:
  static constexpr abi::place where = Where;

  explicit basic_context(abi::context& context) : context_(&context) {}

  /// A std::span on the host, a pointer on the device.
  template <class T>
  auto operator[](const input_buffer<T>& buffer) const {
    return view<std::conditional_t<Generating, T, const T>>(buffer);
  }
  template <class T>
  auto operator[](const output_buffer<T>& buffer) const {
    return view<T>(buffer);
  }

  [[nodiscard]] CUstream_st* stream() const
    requires(Where == abi::place::device)
  {
    return context_->stream;
  }

  /// Temporary memory, 256-byte aligned and holding rubbish. Each call within a step gives another block, and
  /// `collect` gets the launch's blocks again by asking in the same order.
  template <class T = void>
  [[nodiscard]] T* scratch(std::size_t count) const {
    return static_cast<T*>(context_->scratch(bytes_of<T>(count)));
  }

  /// Memory that belongs to this side alone, and keeps what `setup` put there. Blocks are told apart by call order.
  template <class T = void>
  [[nodiscard]] T* state(std::size_t count) const
    requires(!Generating)
  {
    return static_cast<T*>(context_->state(bytes_of<T>(count)));
  }

  /// Records a fact about this side in the result, such as the path that it chose.
  void note(abi::text name, abi::value noted) const
    requires(!Generating)
  {
    context_->note(name, noted);
  }

  [[nodiscard]] std::uint64_t seed() const
    requires Generating
  {
    return context_->seed;
  }

  /// Says that only the first `count` elements of an input hold data, so that the floor reads no more.
  void used(const handle& buffer, std::size_t count) const
    requires Generating
  {
    context_->set_used(buffer.number, count);
  }

 private:
  friend abi::context& abi_context_of(basic_context wrapper) { return *wrapper.context_; }

  template <class T>
  static std::size_t bytes_of(std::size_t count) {
    return count * sizeof(std::conditional_t<std::is_void_v<T>, char, T>);
  }

  template <class T>
  [[nodiscard]] auto view(const handle& buffer) const {
    T* first = static_cast<T*>(context_->buffers[buffer.number]);
    if constexpr (Where == abi::place::host) {
      return std::span<T>(first, buffer.count);
    } else {
      return first;
    }
  }

  abi::context* context_;
};
}  // namespace detail

using host = detail::basic_context<abi::place::host, false>;
using device = detail::basic_context<abi::place::device, false>;
using host_inputs = detail::basic_context<abi::place::host, true>;
using device_inputs = detail::basic_context<abi::place::device, true>;

}  // namespace kduel
