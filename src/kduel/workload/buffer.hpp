// Handles to the buffers that kduel owns. They are cheap to copy into lambdas.
#pragma once

#include <kduel/workload/element_type.hpp>

namespace kduel {

namespace detail {
struct handle {
  abi::declarations* owner = nullptr;
  int number = abi::no_buffer;
  std::size_t count = 0;

  [[nodiscard]] std::size_t size() const { return count; }
};

struct like_old_side_tag {};
}  // namespace detail

/// A value passes if |value - expected| <= absolute + relative * |expected|.
struct tolerance {
  double relative = 0;
  double absolute = 0;
  double outliers = 0;  // the share of finite values that may miss
};

/// The tolerance of twice the old side's largest error, and at least one unit in the last place.
inline constexpr detail::like_old_side_tag like_old_side;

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
    owner->set_tolerance(number, allowed.relative, allowed.absolute, allowed.outliers);
    return *this;
  }

  /// A template, so that a list in braces can only mean a tolerance.
  template <class Tag>
    requires std::is_same_v<Tag, detail::like_old_side_tag>
  output_buffer within(Tag /*like_old_side*/) const {
    owner->set_like_old_side(number);
    return *this;
  }

  /// Decides where the output differs from the right answer: `check` is `bool(kduel::host, std::span<const T> right)`
  /// or `bool(kduel::device, const T* right)`. Defined in step.hpp.
  template <class Check>
  output_buffer accept(Check check) const;
};
// NOLINTEND(modernize-use-nodiscard)

}  // namespace kduel
