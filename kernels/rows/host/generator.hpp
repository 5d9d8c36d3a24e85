// Makes the workload's tables. Each row comes from a key: equal keys give equal rows, and a greater key no lesser row.
#pragma once

#include "schema.hpp"

namespace kduel::kernels::rows {

struct recipe {
  double null_fraction = 0;
  /// Lists and strings have from half to one and a half times this many elements, and one in sixteen is empty.
  int list_length = 4;
  /// The first number of each row is its key, for which its type must be wide enough. To keep the order, that number
  /// is null only in the rows of the lowest keys, where every column is. Some other floats are NaN, infinite or zero.
  /// When false, all numbers are random and finite.
  bool ordered = true;
};

struct column_size {
  std::size_t elements = 0;
  std::size_t data_bytes = 0;
};

/// The most that each column can hold, whatever the seed. Refuses a table that 32-bit offsets could not index.
std::vector<column_size> capacities(const schema& types, int rows, const recipe& wanted);

struct column_memory {
  std::uint32_t* validity = nullptr;  // needed unless the null fraction is 0
  int* offsets = nullptr;
  void* data = nullptr;
};

/// Writes a row for each key, of those in [0, key_count), and returns how much of each column that took.
/// What lies under a null differs from row to row.
std::vector<column_size> generate(const schema& types, std::span<const column_memory> memory, std::span<const int> keys,
                                  int key_count, const recipe& wanted, std::uint64_t seed);

/// How many runs `label_runs` makes.
int run_count(int rows, int mean_length);

/// Numbers the rows by the run that each is in, from 0. The runs vary in length, but their count does not.
void label_runs(std::span<int> labels, int mean_length, std::uint64_t seed);

}  // namespace kduel::kernels::rows
