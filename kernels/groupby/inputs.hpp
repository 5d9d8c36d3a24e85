// What the inputs hold. Every element follows from a seed and its index, on the host as on the device.
#pragma once

#include "../common/distribution.hpp"
#include "query.hpp"

namespace kduel::kernels::groupby {

struct key_recipe {
  key_type type;
  u32 rows;
  std::uint64_t cardinality;
  distribution shape;

  /// The type's whole range is cut into equal stretches with one key somewhere in each. So keys are distinct, cannot
  /// be foreseen, and rise with the draw, which keeps `sorted` sorted. For `u8x2` the first byte is the high one.
  KDUEL_ANYWHERE std::uint64_t operator()(rng& random) const {
    const std::uint64_t greatest = ~std::uint64_t{0} >> (64 - key_bits(type));
    const std::uint64_t stretch =
        greatest / cardinality + (cardinality > 1 && greatest % cardinality == cardinality - 1 ? 1 : 0);
    const std::uint64_t choice = draw(shape, random, rows, cardinality);
    const std::uint64_t above_least = choice * stretch + rng(random.shared(), choice).below(stretch);
    return type == key_type::u8x2 ? above_least : above_least - greatest / 2 - 1;
  }
};

/// Whole numbers of either sign, small enough that every order of summation is exact.
struct value_recipe {
  std::int64_t magnitude;
  u32 spacing = 1;  // only one row in this many may differ from 0

  KDUEL_ANYWHERE std::int64_t operator()(rng& random) const {
    const bool chosen = spacing == 1 || random.index() % spacing == random.shared() % spacing;
    return chosen ? random.below(2 * magnitude + 1) - magnitude : 0;
  }
};

/// Any group may have all the rows, so their magnitudes together must stay within the type's whole numbers.
constexpr value_recipe values_for(const query_types& types, u32 rows) {
  const std::int64_t terms = types.operation == aggregation::sum && rows > 0 ? rows : 1;
  const std::int64_t exact = std::int64_t{1} << (types.value == value_type::f32 ? 24 : 53);
  if (terms > exact) { return {1, static_cast<u32>((terms + exact - 1) / exact)}; }
  constexpr std::int64_t greatest_i32 = 0x7fffffff;
  return {types.value == value_type::i32 && exact / terms > greatest_i32 ? greatest_i32 : exact / terms};
}

/// A word of a validity bitmap.
KDUEL_ANYWHERE inline u32 draw_validity(rng& random, double null_fraction) {
  u32 word = 0;
  for (u32 bit = 0; bit < 32; ++bit) { word |= random.chance(null_fraction) ? 0 : 1U << bit; }
  return word;
}

constexpr u32 bitmap_words(u32 rows) { return (rows + 31) / 32; }

void generate_keys(CUstream_st* stream, std::uint64_t seed, const key_recipe& recipe, void* first, void* second);
void generate_values(CUstream_st* stream, std::uint64_t seed, const query_types& types, u32 rows, void* values);
void generate_validity(CUstream_st* stream, std::uint64_t seed, double null_fraction, u32 rows, u32* bitmap);

}  // namespace kduel::kernels::groupby
