// The formats of single numbers, for host and device. Each gives a number's value, its distance from another, and a
// key that is equal for equal values and sorts as they do, with NaN last. Stored digests depend on the keys.
#pragma once

#include <kduel/workload/abi.hpp>

#include <cmath>
#include <cstring>

#ifdef __CUDA_ARCH__
#define KDUEL_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define KDUEL_UNROLL
#else
#define KDUEL_UNROLL _Pragma("GCC unroll 16")
#endif

namespace kduel::checking {

/// std::bit_cast is for the host alone, and the libcu++ of CUDA 12.4 has none.
template <class To, class From>
  requires(sizeof(To) == sizeof(From))
KDUEL_ANYWHERE To bit_cast(From from) {
  To to;
  std::memcpy(&to, &from, sizeof(To));
  return to;
}

template <class T>
KDUEL_ANYWHERE T load(const std::byte* first, std::size_t index) {
#ifdef __CUDA_ARCH__
  return reinterpret_cast<const T*>(first)[index];
#else
  T loaded;
  std::memcpy(&loaded, first + index * sizeof(T), sizeof(T));
  return loaded;
#endif
}

KDUEL_ANYWHERE constexpr double power_of_two(int exponent) {
  double power = 1;
  for (; exponent > 0; --exponent) { power *= 2; }
  for (; exponent < 0; ++exponent) { power /= 2; }
  return power;
}

template <class Integer>
struct integer_format {
  using bits = std::make_unsigned_t<Integer>;
  static constexpr double epsilon = 0;   // the unit in the last place of a number, over the power of two below it
  static constexpr double smallest = 1;  // the least such unit

  KDUEL_ANYWHERE static Integer value(bits number) { return static_cast<Integer>(number); }
  KDUEL_ANYWHERE static bool is_finite(bits /*number*/) { return true; }

  KDUEL_ANYWHERE static std::uint64_t key(bits number) {
    return static_cast<bits>(number ^ (std::is_signed_v<Integer> ? std::uint64_t{1} << (8 * sizeof(bits) - 1) : 0));
  }

  /// Subtracts before it converts, since a double cannot tell large neighbours apart.
  KDUEL_ANYWHERE static double distance(bits a, bits b) {
    return static_cast<double>(static_cast<bits>(value(a) < value(b) ? b - a : a - b));
  }
};

/// A sign, an exponent and a fraction. Without infinities, only the number with every bit set is NaN.
template <class Bits, int FractionBits, bool HasInfinity = true>
struct float_format {
  using bits = Bits;
  static constexpr int exponent_bits = 8 * sizeof(bits) - 1 - FractionBits;
  static constexpr int bias = (1 << (exponent_bits - 1)) - 1;
  static constexpr bits sign = bits{1} << (8 * sizeof(bits) - 1);
  static constexpr bits unsigned_part = sign - 1;
  static constexpr bits least_not_finite = HasInfinity ? unsigned_part >> FractionBits << FractionBits : unsigned_part;
  static constexpr bits least_nan = least_not_finite + (HasInfinity ? 1 : 0);
  static constexpr double epsilon = power_of_two(-FractionBits);
  static constexpr double smallest = power_of_two(1 - bias - FractionBits);

  KDUEL_ANYWHERE static bool is_finite(bits number) { return (number & unsigned_part) < least_not_finite; }
  KDUEL_ANYWHERE static bool is_nan(bits number) { return (number & unsigned_part) >= least_nan; }

  KDUEL_ANYWHERE static auto value(bits number) {
    if constexpr (sizeof(bits) == sizeof(double)) {
      return bit_cast<double>(number);
    } else if constexpr (exponent_bits == 8) {
      return bit_cast<float>(static_cast<std::uint32_t>(number) << (23 - FractionBits));
    } else {
      // The fields go where a float has them, and a product mends the bias, for subnormal numbers too.
      constexpr auto rebias = static_cast<float>(power_of_two(127 - bias));
      float size = bit_cast<float>(static_cast<std::uint32_t>(number & unsigned_part) << (23 - FractionBits)) * rebias;
      if (!is_finite(number)) { size = is_nan(number) ? NAN : INFINITY; }
      return (number & sign) != 0 ? -size : size;
    }
  }

  KDUEL_ANYWHERE static std::uint64_t key(bits number) {
    const bits size = number & unsigned_part;
    if (is_nan(number)) { return ~std::uint64_t{0}; }
    // Negates without a branch, which random signs would defeat.
    const bits negative = bits{0} - (number >> (8 * sizeof(bits) - 1));
    return static_cast<bits>(sign + ((size ^ negative) - negative));
  }

  KDUEL_ANYWHERE static double distance(bits a, bits b) { return fabs(double{value(a)} - double{value(b)}); }
};

/// Nothing but an exponent.
struct e8m0_format {
  using bits = std::uint8_t;
  static constexpr double epsilon = 1;
  static constexpr double smallest = 0x1p-127;

  KDUEL_ANYWHERE static bool is_finite(bits number) { return number != 0xff; }
  KDUEL_ANYWHERE static std::uint64_t key(bits number) { return number; }

  KDUEL_ANYWHERE static float value(bits number) {
    if (!is_finite(number)) { return NAN; }
    return number == 0 ? 0x1p-127F : bit_cast<float>(static_cast<std::uint32_t>(number) << 23U);
  }

  KDUEL_ANYWHERE static double distance(bits a, bits b) { return fabs(double{value(a)} - double{value(b)}); }
};

enum class format { i8, i16, i32, i64, u8, u16, u32, u64, f16, f32, f64, bf16, e4m3, e5m2, e8m0 };

/// Types that are not numbers are read as u8.
constexpr format format_of(abi::element_type type) {
  const auto sized = [&](format narrowest, std::size_t narrowest_size) {
    return static_cast<format>(static_cast<int>(narrowest) + __builtin_ctzll(type.lane_size() / narrowest_size));
  };
  switch (type.kind) {
    case abi::element_kind::signed_integer: return sized(format::i8, 1);
    case abi::element_kind::unsigned_integer: return sized(format::u8, 1);
    case abi::element_kind::floating: return sized(format::f16, 2);
    case abi::element_kind::bfloat16: return format::bf16;
    case abi::element_kind::e4m3: return format::e4m3;
    case abi::element_kind::e5m2: return format::e5m2;
    case abi::element_kind::e8m0: return format::e8m0;
    case abi::element_kind::bytes: break;
  }
  return format::u8;
}

template <class Action>
KDUEL_ANYWHERE auto visit_format(format chosen, Action action) {
  switch (chosen) {
    case format::i8: return action(integer_format<std::int8_t>{});
    case format::i16: return action(integer_format<std::int16_t>{});
    case format::i32: return action(integer_format<std::int32_t>{});
    case format::i64: return action(integer_format<std::int64_t>{});
    case format::u8: return action(integer_format<std::uint8_t>{});
    case format::u16: return action(integer_format<std::uint16_t>{});
    case format::u32: return action(integer_format<std::uint32_t>{});
    case format::u64: return action(integer_format<std::uint64_t>{});
    case format::f16: return action(float_format<std::uint16_t, 10>{});
    case format::f32: return action(float_format<std::uint32_t, 23>{});
    case format::f64: return action(float_format<std::uint64_t, 52>{});
    case format::bf16: return action(float_format<std::uint16_t, 7>{});
    case format::e4m3: return action(float_format<std::uint8_t, 3, false>{});
    case format::e5m2: return action(float_format<std::uint8_t, 2>{});
    case format::e8m0: break;
  }
  return action(e8m0_format{});
}

}  // namespace kduel::checking
