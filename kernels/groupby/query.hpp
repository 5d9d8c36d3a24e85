// One groupby, with its types known only at run time: what the reference and every variant are given.
#pragma once

#include <kduel/workload.hpp>

#include <span>

namespace kduel::kernels::groupby {

using u8 = std::uint8_t;
using u32 = std::uint32_t;

enum class key_type { u8x2, i32, i64 };
enum class value_type { f64, f32, i32, i64 };
enum class aggregation { sum, min, max };

/// Inputs have Arrow validity bitmaps, and results a byte for each group. Both are null in a column without nulls.
struct column {
  const void* values = nullptr;
  const u32* valid = nullptr;
  void* results = nullptr;
  u8* result_valid = nullptr;
};

struct query_types {
  key_type key = key_type::u8x2;
  value_type value = value_type::f64;
  aggregation operation = aggregation::sum;
};

/// Only `columns` itself is always in host memory.
struct query {
  query_types types;
  u32 rows = 0;
  const void* key_parts[2] = {};
  const u32* key_valid = nullptr;
  void* group_parts[2] = {};
  u32* group_sizes = nullptr;
  u32* group_count = nullptr;
  std::span<const column> columns;
};

/// Calls `action.template operator()<T, Parts>()` for a key of `Parts` columns of type T.
template <class Action>
void visit(key_type type, Action action) {
  switch (type) {
    case key_type::u8x2: return action.template operator()<u8, 2>();
    case key_type::i32: return action.template operator()<std::int32_t, 1>();
    case key_type::i64: return action.template operator()<std::int64_t, 1>();
  }
}

template <class Action>
void visit(value_type type, Action action) {
  one_of<double, float, std::int32_t, std::int64_t>{static_cast<std::size_t>(type)}.visit(action);
}

/// The type of the results: integer sums are 64-bit.
constexpr value_type result_type(const query_types& types) {
  return types.value == value_type::i32 && types.operation == aggregation::sum ? value_type::i64 : types.value;
}

KDUEL_ANYWHERE constexpr int key_bits(key_type type) { return 16 << static_cast<int>(type); }

/// The length of every output. It depends on the rows and the key type alone, so it tells a variant nothing.
constexpr u32 group_capacity(key_type type, u32 rows) { return type == key_type::u8x2 && rows > 65536 ? 65536 : rows; }

}  // namespace kduel::kernels::groupby
