// Handles to the buffers that kduel owns. They are cheap to copy into lambdas.
#pragma once

#include <kduel/workload/abi.hpp>

struct __half;         // NOLINT(bugprone-reserved-identifier): CUDA's name
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier): CUDA's name

namespace kduel {

namespace detail {
template <class T>
constexpr abi::element_type element_type_of() {
  static_assert(std::is_trivially_copyable_v<T>, "kduel copies and compares buffers as bytes");
  using enum abi::element_kind;
  if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double> || std::is_same_v<T, __half>) {
    return {floating, sizeof(T)};
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return {bfloat16, sizeof(T)};
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(std::uint64_t)) {
    return {std::is_signed_v<T> ? signed_integer : unsigned_integer, sizeof(T)};
  } else {
    return {bytes, sizeof(T)};
  }
}

struct handle {
  abi::declarations* owner = nullptr;
  int number = abi::no_buffer;
  std::size_t count = 0;

  [[nodiscard]] std::size_t size() const { return count; }
};
}  // namespace detail

/// A value passes if |value - expected| <= absolute + relative * |expected|.
struct tolerance {
  double relative = 0;
  double absolute = 0;
};

template <class T>
struct input_buffer : detail::handle {};

/// An output, or a buffer that is changed in place. Its methods say how it is compared, and chain.
// NOLINTBEGIN(modernize-use-nodiscard)
template <class T>
struct output_buffer : detail::handle {
  /// Only the first length[0] elements count.
  template <class Integer>
    requires std::is_integral_v<Integer>
  output_buffer length_from(output_buffer<Integer> length) const {
    owner->set_length(number, length.number);
    return *this;
  }

  /// The elements may come in any order.
  output_buffer any_order() const {
    owner->set_any_order(number);
    return *this;
  }

  /// A further column of the table that `leader` starts: it has the same length and the same order.
  template <class Other>
  output_buffer rows_of(output_buffer<Other> leader) const {
    owner->set_rows_of(number, leader.number);
    return *this;
  }

  output_buffer within(tolerance allowed) const {
    owner->set_tolerance(number, allowed.relative, allowed.absolute);
    return *this;
  }
};
// NOLINTEND(modernize-use-nodiscard)

}  // namespace kduel
