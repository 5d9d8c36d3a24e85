// The row comparator that every form shares. It is plain C++, so the CPU tests run the code that the GPU runs.
//
// Null equals null and sorts first, and data under a null is ignored. NaN equals NaN and sorts above infinity, and
// -0.0 equals 0.0. Strings compare as unsigned bytes. A prefix of a string or a list sorts before it.
#pragma once

#include "column.hpp"

namespace kduel::kernels::rows {

/// What a caller wants to know. For equality, strings and lists of different lengths need not be read.
enum class question { equality, order };

template <class T>
KDUEL_ANYWHERE int compare_numbers(T a, T b) {
  if (a < b) { return -1; }
  if (b < a) { return 1; }
  // NOLINTNEXTLINE(misc-redundant-expression): true only of NaN
  if constexpr (std::is_floating_point_v<T>) { return int{a != a} - int{b != b}; }
  return 0;
}

/// The elements that two strings or lists both have, and the answer if those turn out to be equal.
struct overlap {
  int a;
  int b;
  int length;
  int if_tied;
};

template <question Asked>
KDUEL_ANYWHERE overlap overlap_of(const column& left, int a, const column& right, int b) {
  const int a_first = load(left.offsets + a);
  const int b_first = load(right.offsets + b);
  const int a_length = load(left.offsets + a + 1) - a_first;
  const int b_length = load(right.offsets + b + 1) - b_first;
  const int if_tied = a_length - b_length;
  if (Asked == question::equality && if_tied != 0) { return {a_first, b_first, 0, if_tied}; }
  return {a_first, b_first, if_tied < 0 ? a_length : b_length, if_tied};
}

/// Compares two numbers or two strings, neither of them null.
template <question Asked>
KDUEL_ANYWHERE int compare_leaves(const column& left, int a, const column& right, int b) {
  if (left.type != type_id::string) {
    return visit_number(left.type, [&]<class T>(T) { return compare_numbers(left.at<T>(a), right.at<T>(b)); });
  }
  const overlap bytes = overlap_of<Asked>(left, a, right, b);
#ifdef __CUDA_ARCH__
#pragma unroll 1  // every copy of the comparator would grow, for a loop that can end at any byte
#endif
  for (int i = 0; i < bytes.length; ++i) {
    const int order = left.at<std::uint8_t>(bytes.a + i) - right.at<std::uint8_t>(bytes.b + i);
    if (order != 0) { return order; }
  }
  return bytes.if_tied;
}

template <question Asked>
KDUEL_ANYWHERE int compare_flat_rows(const table& left, int a, const table& right, int b) {
  for (int at = 0; at < left.column_count; ++at) {
    const column x = left.columns[at];
    const column y = right.columns[at];
    const bool valid = x.is_valid(a);
    if (valid != y.is_valid(b)) { return valid ? 1 : -1; }
    const int order = valid ? compare_leaves<Asked>(x, a, y, b) : 0;
    if (order != 0) { return order; }
  }
  return 0;
}

/// Walks the column trees without recursion, which would leave a kernel's stack size unknown. The fields of a struct
/// share its index, so only a list opens a new level.
template <question Asked>
KDUEL_ANYWHERE int compare_nested_rows(const table& left, int a, const table& right, int b) {
  struct level {
    int first_column;
    int end_column;
    overlap elements;  // those still to compare
  };
  const level whole_row{0, left.column_count, {a, b, 1, 0}};
  level suspended[max_list_depth - 1];  // local memory, which only a list inside a list touches
  level now = whole_row;
  int depth = 0;
  int order = 0;
  // One way out and one way round, so that lanes which took different branches meet again at every column.
  for (int at = 0; order == 0 && at != now.end_column;) {
    overlap& elements = now.elements;
    const column x = left.columns[at];
    const column y = right.columns[at];
    const bool valid = x.is_valid(elements.a);
    order = int{valid} - int{y.is_valid(elements.b)};
    int next = at + x.tree_size;
    if (valid && order == 0) {
      if (x.type == type_id::structure) {
        next = at + 1;
      } else if (x.type != type_id::list) {
        order = compare_leaves<Asked>(x, elements.a, y, elements.b);
      } else if (const overlap inner = overlap_of<Asked>(x, elements.a, y, elements.b); inner.length == 0) {
        order = inner.if_tied;
      } else {
        if (depth > 0) { suspended[depth - 1] = now; }
        ++depth;
        now = {at + 1, next, inner};
        next = at + 1;
      }
    }
    at = next;

    while (order == 0 && at == now.end_column && depth > 0) {
      if (--elements.length > 0) {
        ++elements.a;
        ++elements.b;
        at = now.first_column;
      } else {
        order = elements.if_tied;
        now = whole_row;
        if (--depth > 0) { now = suspended[depth - 1]; }
      }
    }
  }
  return order;
}

/// Compares rows of two tables that have the same types. Flat tables get their own, so that they do not pay for lists.
template <bool Nested>
struct comparator {
  KDUEL_ANYWHERE static bool equal(const table& left, int a, const table& right, int b) {
    return compare<question::equality>(left, a, right, b) == 0;
  }

  KDUEL_ANYWHERE static bool less(const table& left, int a, const table& right, int b) {
    return compare<question::order>(left, a, right, b) < 0;
  }

 private:
  template <question Asked>
  KDUEL_ANYWHERE static int compare(const table& left, int a, const table& right, int b) {
    if constexpr (Nested) {
      return compare_nested_rows<Asked>(left, a, right, b);
    } else {
      return compare_flat_rows<Asked>(left, a, right, b);
    }
  }
};

/// Calls `action` with the comparator that suits the table.
template <class Action>
void visit_comparator(const table& input, Action action) {
  if (input.nested) {
    action(comparator<true>{});
  } else {
    action(comparator<false>{});
  }
}

}  // namespace kduel::kernels::rows
