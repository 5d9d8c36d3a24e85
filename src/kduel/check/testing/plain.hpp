// The manual's rules for one output, written as plainly as can be, and sharing no code with the checker.
#pragma once

#include <kduel/check/testing/site.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace kduel::test {

inline std::uint64_t bits_at(const raw_bytes& data, abi::element_type type, std::size_t lane) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &data[lane * type.lane_size()], type.lane_size());
  return bits;
}

inline bool is_integer(abi::element_type type) { return type.kind == signed_integer || type.kind == unsigned_integer; }

inline int fraction_bits(abi::element_type type) {
  if (type.kind == bfloat16) { return 7; }
  if (type.kind == e4m3) { return 3; }
  if (type.kind == e5m2) { return 2; }
  if (type.kind == e8m0) { return 0; }
  if (type.lane_size() == 2) { return 10; }
  return type.lane_size() == 4 ? 23 : 52;
}

/// A long double holds any 64-bit integer and any double exactly.
inline long double value_of(std::uint64_t bits, abi::element_type type) {
  const int width = static_cast<int>(8 * type.lane_size());
  const bool negative = bits >> (width - 1) != 0;
  if (type.kind == unsigned_integer) { return bits; }
  if (type.kind == signed_integer) { return bits - (negative ? std::ldexp(1.0L, width) : 0); }
  if (type.kind == e8m0) { return bits == 255 ? NAN : std::ldexp(1.0L, static_cast<int>(bits) - 127); }

  const int precision = fraction_bits(type);
  const int top = (1 << (width - 1 - precision)) - 1;
  const int exponent = static_cast<int>(bits >> precision) & top;
  const std::uint64_t fraction = bits % (1ULL << precision);
  long double size = std::ldexp(static_cast<long double>(fraction + (exponent > 0 ? 1ULL << precision : 0)),
                                std::max(exponent, 1) - top / 2 - precision);
  if (exponent == top && type.kind != e4m3) { size = fraction == 0 ? INFINITY : NAN; }
  if (exponent == top && type.kind == e4m3 && fraction == 7) { size = NAN; }
  return negative ? -size : size;
}

inline long double last_place(long double value, abi::element_type type) {
  if (is_integer(type)) { return 1; }
  const long double least = value_of(type.kind == e8m0 ? 0 : 1, type);
  return value == 0 ? least : std::max(least, std::ldexp(1.0L, std::ilogb(value) - fraction_bits(type)));
}

struct plain_verdict {
  bool passes = true;
  std::size_t differing = 0;
  long double largest_error = 0;
  long double largest_share = 0;
};

inline plain_verdict judge_plainly(const output_rule& rule, double old_error, const raw_bytes& right,
                                   const raw_bytes& given) {
  const tolerance declared = rule.allowed.value_or(tolerance{});
  plain_verdict verdict;
  double finite = 0;
  for (std::size_t lane = 0; lane < right.size() / rule.type.lane_size(); ++lane) {
    const long double x = value_of(bits_at(right, rule.type, lane), rule.type);
    const long double y = value_of(bits_at(given, rule.type, lane), rule.type);
    finite += std::isfinite(x) ? 1 : 0;
    if (x == y || (std::isnan(x) && std::isnan(y))) { continue; }
    if (!std::isfinite(x) || !std::isfinite(y)) {
      verdict.passes = false;
      ++verdict.differing;
      continue;
    }
    const long double error = std::abs(x - y);
    const long double allowed = rule.like_old_side
                                    ? std::max(2.0L * old_error, last_place(x, rule.type))
                                    : declared.absolute + declared.relative * std::abs(static_cast<double>(x));
    verdict.differing += error > allowed ? 1 : 0;
    verdict.largest_error = std::max(verdict.largest_error, error);
    if (allowed > 0) { verdict.largest_share = std::max(verdict.largest_share, error / allowed); }
  }
  verdict.passes = verdict.passes && static_cast<double>(verdict.differing) <= declared.outliers * finite;
  return verdict;
}

}  // namespace kduel::test
