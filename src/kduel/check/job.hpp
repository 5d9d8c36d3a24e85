// The work of one pass over outputs, and what it finds. Plain data, for host and device.
#pragma once

#include <kduel/check/formats.hpp>

namespace kduel::checking {

template <class T>
KDUEL_ANYWHERE T larger(T a, T b) {
  return a < b ? b : a;
}

template <class T>
KDUEL_ANYWHERE T smaller(T a, T b) {
  return b < a ? b : a;
}

/// The elements of one output, as a flat array of numbers.
struct column {
  const std::byte* data = nullptr;
  std::size_t element_size = 1;
  std::size_t lanes = 1;  // numbers in an element
  format lane_format = format::u8;
  bool is_opaque = false;  // not a number type, so each byte is a lane

  bool operator==(const column&) const = default;
};

inline column column_of(const std::byte* data, abi::element_type type) {
  const bool is_opaque = type.kind == abi::element_kind::bytes;
  return {data, type.size, is_opaque ? type.size : type.lanes, format_of(type), is_opaque};
}

/// How far a number may be from the right one.
struct limit {
  double absolute = 0;
  double relative = 0;
  double epsilon = 0;  // the format's, to allow one unit in the last place

  [[nodiscard]] KDUEL_ANYWHERE double around(double right) const {
    constexpr std::uint64_t exponent = std::uint64_t{0x7ff} << 52U;
    const double unit = bit_cast<double>(bit_cast<std::uint64_t>(right) & exponent) * epsilon;
    return larger(absolute + relative * fabs(right), unit);
  }

  bool operator==(const limit&) const = default;
};

/// What becomes of a wrong number that is made of the poison byte.
enum class poison_rule { like_any_other, miss_is_stray, error_kept_apart };

enum class job_kind { compare, digest_in_order, digest_any_order, read_length };

struct job {
  job_kind kind = job_kind::compare;
  std::size_t rows = 0;

  // For `compare` and `read_length`.
  column right;
  const std::byte* given = nullptr;  // null stands for zeros
  limit allowed;
  poison_rule poisoned = poison_rule::like_any_other;
  bool counts_not_finite = false;

  // For digests: a range of the pass's columns.
  std::size_t first_column = 0;
  std::size_t column_count = 0;

  bool operator==(const job&) const = default;
};

/// A part of a job, for one thread of the host or one block of the GPU. It counts rows, or for `compare`, words.
struct piece {
  std::size_t job_index = 0;
  std::size_t first = 0;
  std::size_t end = 0;
};

/// The items of a piece that fall to one thread.
struct strided_range {
  std::size_t first = 0;
  std::size_t end = 0;
  unsigned step = 1;
};

inline constexpr std::size_t nowhere = ~std::size_t{0};

/// Counts are of lanes, or of whole elements where they are opaque. Positions are of lanes.
struct findings {
  std::uint64_t sum = 0;       // of the hashes of rows; or the length that was read
  std::size_t misses = 0;      // beyond the limit
  std::size_t strays = 0;      // wrong under any limit
  std::size_t not_finite = 0;  // in the right answer
  std::size_t first_miss = nowhere;
  std::size_t first_stray = nowhere;
  double largest_error = 0;
  double largest_poisoned_error = 0;
  double largest_share = 0;    // of a limit above zero
  double needed_absolute = 0;  // to pass every miss, with the rest of the limit as it is
  double needed_relative = 0;
};

struct merge_findings {
  KDUEL_ANYWHERE findings operator()(const findings& a, const findings& b) const {
    return {a.sum + b.sum,
            a.misses + b.misses,
            a.strays + b.strays,
            a.not_finite + b.not_finite,
            smaller(a.first_miss, b.first_miss),
            smaller(a.first_stray, b.first_stray),
            larger(a.largest_error, b.largest_error),
            larger(a.largest_poisoned_error, b.largest_poisoned_error),
            larger(a.largest_share, b.largest_share),
            larger(a.needed_absolute, b.needed_absolute),
            larger(a.needed_relative, b.needed_relative)};
  }
};

}  // namespace kduel::checking
