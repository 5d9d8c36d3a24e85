// The six operations that compare rows, each a predicate handed to an algorithm. The type of `with` picks the
// algorithms (count_rows, any_row, all_rows, select_rows, sum_by_group), and so the form.
//
// The `perform` functions are templates so that a source compiles only the one that it calls.
#pragma once

#include "comparator.hpp"
#include "tasks.hpp"

namespace kduel::kernels::rows {

template <class Comparator>
struct starts_run {
  table input;
  KDUEL_ANYWHERE bool operator()(int row) const { return row == 0 || !Comparator::equal(input, row - 1, input, row); }
};

template <class Algorithms>
void perform(Algorithms with, const unique_count_task& task) {
  visit_comparator(task.input, [&]<class Comparator>(Comparator) {
    count_rows(with, task.input.rows, starts_run<Comparator>{task.input}, task.count);
  });
}

template <class Comparator>
struct is_kept {
  table input;
  keep_rule keep;

  KDUEL_ANYWHERE bool operator()(int row) const {
    // A run must start at this row, at the next, or at both. The loop keeps that to one copy of the comparator.
    const int last = keep == keep_rule::first ? row : row + 1;
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int edge = keep == keep_rule::last ? row + 1 : row; edge <= last && edge < input.rows; ++edge) {
      if (!starts_run<Comparator>{input}(edge)) { return false; }
    }
    return true;
  }
};

template <class Algorithms>
void perform(Algorithms with, const unique_task& task) {
  visit_comparator(task.input, [&]<class Comparator>(Comparator) {
    select_rows(with, task.input.rows, is_kept<Comparator>{task.input, task.keep}, task.kept, task.count);
  });
}

template <class Comparator>
struct starts_group {
  table input;
  const int* order;

  KDUEL_ANYWHERE bool operator()(int position) const {
    return position == 0 || !Comparator::equal(input, load(order + position - 1), input, load(order + position));
  }
};

template <class Algorithms>
void perform(Algorithms with, const group_offsets_task& task) {
  visit_comparator(task.input, [&]<class Comparator>(Comparator) {
    select_rows(with, task.input.rows, starts_group<Comparator>{task.input, task.order}, task.starts, task.count);
  });
}

template <class Comparator>
struct equals_needle {
  table input;
  table needle;
  KDUEL_ANYWHERE bool operator()(int row) const { return Comparator::equal(input, row, needle, 0); }
};

template <class Algorithms>
void perform(Algorithms with, const contains_task& task) {
  visit_comparator(task.input, [&]<class Comparator>(Comparator) {
    any_row(with, task.input.rows, equals_needle<Comparator>{task.input, task.needle}, task.answer);
  });
}

template <class Comparator>
struct is_in_order {
  table input;
  KDUEL_ANYWHERE bool operator()(int row) const { return row == 0 || !Comparator::less(input, row, input, row - 1); }
};

template <class Algorithms>
void perform(Algorithms with, const is_sorted_task& task) {
  visit_comparator(task.input, [&]<class Comparator>(Comparator) {
    all_rows(with, task.input.rows, is_in_order<Comparator>{task.input}, task.answer);
  });
}

template <class Comparator>
struct is_new_in_group {
  table input;
  const int* labels;
  bool count_nulls;

  KDUEL_ANYWHERE bool operator()(int row) const {
    for (int at = 0; !count_nulls && at < input.column_count; at += input.columns[at].tree_size) {
      if (!input.columns[at].is_valid(row)) { return false; }
    }
    return row == 0 || load(labels + row - 1) != load(labels + row) || starts_run<Comparator>{input}(row);
  }
};

template <class Algorithms>
void perform(Algorithms with, const group_nunique_task& task) {
  visit_comparator(task.input, [&]<class Comparator>(Comparator) {
    const is_new_in_group<Comparator> is_new{task.input, task.groups.labels, task.count_nulls};
    sum_by_group(with, task.input.rows, task.groups, is_new, task.distinct);
  });
}

}  // namespace kduel::kernels::rows
