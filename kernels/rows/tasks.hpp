// The arguments of the eight operations. The pointers are all to device memory, or all to host memory.
#pragma once

#include "column.hpp"

namespace kduel::kernels::rows {

/// Rows in consecutive groups. The labels start at 0 and rise by one with each group.
struct grouping {
  const int* labels;
  int count;
};

/// Counts the runs of equal adjacent rows.
struct unique_count_task {
  table input;
  int* count;
};

enum class keep_rule { first, last, none };

/// Lists the rows that remain when runs collapse.
struct unique_task {
  table input;
  keep_rule keep;
  int* kept;
  int* count;
};

/// Lists the positions in `order` at which a run of equal rows starts.
struct group_offsets_task {
  table input;
  const int* order;
  int* starts;
  int* count;
};

/// Tells whether any row equals the first row of `needle`, a table of the same types.
struct contains_task {
  table input;
  table needle;
  bool* answer;
};

/// Tells whether rows never decrease.
struct is_sorted_task {
  table input;
  bool* answer;
};

/// Counts the distinct rows of each group, within which they are sorted. Unless `count_nulls`, it leaves out the rows
/// that have a null in a top-level column.
struct group_nunique_task {
  table input;
  grouping groups;
  bool count_nulls;
  int* distinct;
};

/// Sums the squared deviations of each group's numbers, taken as doubles, from their mean. Nulls are skipped, and a
/// group with no number is null: not valid, and 0.
struct group_m2_task {
  column input;
  int rows;
  grouping groups;
  double* results;
  bool* valid;
};

/// Finds each group's standard deviation, which is null unless it has more than `ddof` numbers.
struct group_std_task : group_m2_task {
  int ddof;
};

}  // namespace kduel::kernels::rows
