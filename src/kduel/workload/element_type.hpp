// Tells which C++ types are numbers, and names them, without the headers that define those types.
#pragma once

#include <kduel/workload/abi.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier): CUDA's names
struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8x2_e4m3;
struct __nv_fp8x4_e4m3;
struct __nv_fp8_e5m2;
struct __nv_fp8x2_e5m2;
struct __nv_fp8x4_e5m2;
struct __nv_fp8_e8m0;
struct __nv_fp8x2_e8m0;
struct __nv_fp8x4_e8m0;
// NOLINTEND(bugprone-reserved-identifier)

namespace kduel {

namespace detail {
template <class T, class... Choices>
inline constexpr bool is_among = (std::is_same_v<T, Choices> || ...);

template <class T>
concept complex_like = requires(const T& number) {
  typename T::value_type;
  number.real();
  number.imag();
};

/// Vector types are known by their shape, since declaring a name such as float2 could clash with the user's own.
template <class T>
constexpr std::size_t members_like_x() {
  using lane = decltype(T::x);
  constexpr bool y = requires { requires std::is_same_v<decltype(T::y), lane>; };
  constexpr bool z = requires { requires std::is_same_v<decltype(T::z), lane>; };
  constexpr bool w = requires { requires std::is_same_v<decltype(T::w), lane>; };
  return 1 + std::size_t{y} + std::size_t{z} + std::size_t{w};
}

template <class T>
constexpr abi::element_type number_type_of();

/// The type of a T that is said to hold `lanes` of Lane: bytes, unless they are single numbers that fill it.
template <class T, class Lane>
constexpr abi::element_type made_of(std::size_t lanes, bool is_complex) {
  if constexpr (std::is_object_v<Lane> && !std::is_same_v<std::remove_cv_t<Lane>, T>) {
    constexpr abi::element_type lane = number_type_of<Lane>();
    if (lane.kind != abi::element_kind::bytes && lane.lanes == 1 && lanes * lane.size == sizeof(T)) {
      return {lane.kind, sizeof(T), lanes, is_complex};
    }
  }
  return {abi::element_kind::bytes, sizeof(T)};
}

template <class T>
constexpr abi::element_type number_type_of() {
  using enum abi::element_kind;
  if constexpr (is_among<T, float, double, __half>) {
    return {floating, sizeof(T)};
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return {bfloat16, sizeof(T)};
  } else if constexpr (is_among<T, __nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3>) {
    return {e4m3, sizeof(T), sizeof(T)};
  } else if constexpr (is_among<T, __nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2>) {
    return {e5m2, sizeof(T), sizeof(T)};
  } else if constexpr (is_among<T, __nv_fp8_e8m0, __nv_fp8x2_e8m0, __nv_fp8x4_e8m0>) {
    return {e8m0, sizeof(T), sizeof(T)};
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(std::uint64_t)) {
    return {std::is_signed_v<T> ? signed_integer : unsigned_integer, sizeof(T)};
  } else if constexpr (complex_like<T>) {
    return made_of<T, typename T::value_type>(2, true);
  } else if constexpr (std::is_class_v<T> && requires { typename std::void_t<decltype(T::x)>; }) {
    return made_of<T, decltype(T::x)>(members_like_x<T>(), false);
  } else {
    return {bytes, sizeof(T)};
  }
}

template <class T>
constexpr abi::element_type element_type_of() {
  constexpr abi::element_type type = number_type_of<T>();
  // half2 and bfloat162 have copy constructors of their own, though they hold nothing but numbers.
  static_assert(std::is_trivially_copyable_v<T> || type.kind != abi::element_kind::bytes,
                "kduel copies and compares buffers as bytes");
  return type;
}
}  // namespace detail

/// The name of a number, or of each lane of a vector or complex type; null for any other type.
constexpr const char* type_name(abi::element_type type) {
  constexpr const char* by_kind_and_size[][4] = {{"i8", "i16", "i32", "i64"},
                                                 {"u8", "u16", "u32", "u64"},
                                                 {nullptr, "f16", "f32", "f64"},
                                                 {nullptr, "bf16"},
                                                 {},
                                                 {"e4m3"},
                                                 {"e5m2"},
                                                 {"e8m0"}};
  if (type.kind == abi::element_kind::bytes) { return nullptr; }
  return by_kind_and_size[static_cast<int>(type.kind)][__builtin_ctzll(type.lane_size())];
}

struct type_label {
  char text[16] = {};
};

/// The name of a whole number type in axes, messages and results: "bf16", "f32x2" or "complex_f64".
constexpr type_label label_of(abi::element_type type) {
  const char lanes[] = {'x', static_cast<char>('0' + type.lanes), '\0'};
  const char* parts[] = {type.is_complex ? "complex_" : "", type_name(type),
                         type.lanes > 1 && !type.is_complex ? lanes : ""};
  type_label label;
  char* end = label.text;
  for (const char* part : parts) {
    while (*part != '\0') { *end++ = *part++; }
  }
  return label;
}

}  // namespace kduel
