// Tables for tests: written out as literals, drawn at random, or made by the workload's generator.
#pragma once

#include "../host/generator.hpp"

#include <kduel/workload/rng.hpp>

#include <string>

namespace kduel::kernels::rows {

/// A number, a string, or the items of a list, a struct or a row of several columns.
struct value {
  bool valid = true;
  long double number = 0;
  std::string text;
  std::vector<value> items;

  value() = default;
  value(const char* given) : text(given) {}
  template <class T>
    requires std::is_arithmetic_v<T>
  value(T given) : number(given) {}
};

template <class... Items>
value of(const Items&... items) {
  value made;
  (made.items.emplace_back(items), ...);
  return made;
}

/// A null whose memory holds `hidden`.
inline value null_over(value hidden) {
  hidden.valid = false;
  return hidden;
}

inline const value null = null_over({});

/// A table that owns its memory.
struct sample {
  struct storage {
    std::vector<std::uint32_t> validity;  // empty if nothing is null
    std::vector<int> offsets;
    std::vector<std::uint8_t> data;
  };

  schema types;
  int rows = 0;
  std::vector<storage> columns;
};

sample sample_of(const schema& types, const std::vector<value>& rows);

/// Its memory is cut down to what the generator says that it used.
sample generated_sample(const schema& types, const std::vector<int>& keys, const recipe& wanted, std::uint64_t seed);

/// From one to three columns of any types, nested up to `depth` deep.
schema random_schema(rng& random, int depth);

/// Most rows equal the one before, or differ from it in one place. What lies under a null differs from row to row.
std::vector<value> random_rows(const schema& types, int count, rng& random);

}  // namespace kduel::kernels::rows
