// Generates the inputs on the device.
#include "for_each.cuh"
#include "inputs.hpp"

namespace kduel::kernels::groupby {

void generate_keys(cudaStream_t stream, std::uint64_t seed, const key_recipe& recipe, void* first, void* second) {
  for_each_on_device(stream, recipe.rows, [=] __device__(u32 row) {
    rng random(seed, row);
    const std::uint64_t key = recipe(random);
    switch (recipe.type) {
      case key_type::u8x2:
        static_cast<u8*>(first)[row] = key >> 8U;
        static_cast<u8*>(second)[row] = key;
        break;
      case key_type::i32: static_cast<u32*>(first)[row] = key; break;
      case key_type::i64: static_cast<std::uint64_t*>(first)[row] = key; break;
    }
  });
}

void generate_values(cudaStream_t stream, std::uint64_t seed, const query_types& types, u32 rows, void* values) {
  const value_recipe recipe = values_for(types, rows);
  for_each_on_device(stream, rows, [=, type = types.value] __device__(u32 row) {
    rng random(seed, row);
    const std::int64_t value = recipe(random);
    switch (type) {
      case value_type::f64: static_cast<double*>(values)[row] = value; break;
      case value_type::f32: static_cast<float*>(values)[row] = value; break;
      case value_type::i32: static_cast<std::int32_t*>(values)[row] = value; break;
      case value_type::i64: static_cast<std::int64_t*>(values)[row] = value; break;
    }
  });
}

void generate_validity(cudaStream_t stream, std::uint64_t seed, double null_fraction, u32 rows, u32* bitmap) {
  for_each_on_device(stream, bitmap_words(rows), [=] __device__(u32 word) {
    rng random(seed, word);
    bitmap[word] = draw_validity(random, null_fraction);
  });
}

}  // namespace kduel::kernels::groupby
