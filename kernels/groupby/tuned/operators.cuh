// The aggregations. Each lifts a value to a `total`, combines totals, and lowers the last one to a result.
#pragma once

#include "primitives.cuh"

namespace tuned_groupby {

template <class T>
concept aggregable = std::is_arithmetic_v<T> && std::is_signed_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

/// Integers are summed in 64 bits, and wrap round.
template <aggregable Value>
struct sum {
  using value = Value;
  using result = std::conditional_t<std::is_integral_v<Value>, std::int64_t, Value>;
  using total = std::conditional_t<std::is_integral_v<Value>, u64, Value>;
  static constexpr bool total_is_result = true;

  __device__ static total identity() { return static_cast<total>(-0.0); }
  __device__ static total combine(total a, total b) { return a + b; }
  __device__ static void combine_atomically(total* into, total other) { atomicAdd(into, other); }
  [[nodiscard]] __device__ total lift(value given) const { return static_cast<total>(given); }
  [[nodiscard]] __device__ result lower(total given) const { return static_cast<result>(given); }
};

/// A minimum or maximum. Values map to unsigned integers on which the best is the least and NaN the greatest, so
/// the hardware's integer atomics serve floats too, and one kernel serves both directions.
template <aggregable Value>
struct extreme {
  using value = Value;
  using result = Value;
  using total = std::conditional_t<sizeof(Value) == 4, u32, u64>;
  static constexpr bool total_is_result = false;
  static constexpr total sign = total{1} << (8 * sizeof(total) - 1);

  total reversal;  // all ones for a maximum

  __device__ static total identity() { return ~total{0}; }
  __device__ static total combine(total a, total b) { return detail::least(a, b); }
  __device__ static void combine_atomically(total* into, total other) { atomicMin(into, other); }

  [[nodiscard]] __device__ total lift(value given) const {
    const auto bits = detail::same_bits<total>(given);
    if constexpr (std::is_floating_point_v<Value>) {
      if (isnan(given)) { return identity(); }
      if (bits >= sign) { return ~bits ^ reversal; }
    }
    return bits ^ sign ^ reversal;
  }

  [[nodiscard]] __device__ result lower(total given) const {
    const total ordered = given ^ reversal;
    return detail::same_bits<result>(std::is_floating_point_v<Value> && ordered < sign ? ~ordered : ordered ^ sign);
  }
};

template <aggregable Value>
constexpr extreme<Value> minimum{0};

template <aggregable Value>
constexpr extreme<Value> maximum{~typename extreme<Value>::total{0}};

namespace detail {
/// By its bits, since the identity of a float sum is -0.0.
template <class Op>
__device__ bool is_identity(typename Op::total given) {
  using bits = std::conditional_t<sizeof(given) == 4, u32, u64>;
  return same_bits<bits>(given) == same_bits<bits>(Op::identity());
}
}  // namespace detail

}  // namespace tuned_groupby
