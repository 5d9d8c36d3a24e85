#include "reference.hpp"

#include "parallel.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <utility>

namespace kduel::kernels::rows {
namespace {

bool is_null(const column& source, int index) {
  return source.validity != nullptr && (source.validity[index / 32] & (1U << (index % 32))) == 0;
}

bool is_real(type_id type) { return type == type_id::f32 || type == type_id::f64; }
bool is_signed(type_id type) { return type <= type_id::i64; }

/// Widened to 64 bits. It goes by width and sign, so that a mistake in `visit_number` would show.
std::uint64_t integer_at(const column& source, int index) {
  static_assert(std::endian::native == std::endian::little);
  const std::size_t width = std::size_t{1} << static_cast<int>(source.type) % 4;
  const auto* bytes = static_cast<const std::uint8_t*>(source.data) + index * width;
  std::uint64_t bits = is_signed(source.type) && bytes[width - 1] >= 0x80 ? ~std::uint64_t{0} : 0;
  std::memcpy(&bits, bytes, width);
  return bits;
}

double number_at(const column& source, int index) {
  if (source.type == type_id::f32) { return static_cast<const float*>(source.data)[index]; }
  if (source.type == type_id::f64) { return static_cast<const double*>(source.data)[index]; }
  const std::uint64_t bits = integer_at(source, index);
  return is_signed(source.type) ? static_cast<double>(static_cast<std::int64_t>(bits)) : static_cast<double>(bits);
}

/// An unsigned integer that sorts as the number does.
std::uint64_t rank_at(const column& source, int index) {
  constexpr std::uint64_t middle = std::uint64_t{1} << 63U;
  if (!is_real(source.type)) { return integer_at(source, index) + (is_signed(source.type) ? middle : 0); }
  const double number = number_at(source, index);
  if (std::isnan(number)) { return std::numeric_limits<std::uint64_t>::max(); }
  const auto magnitude = std::bit_cast<std::uint64_t>(std::fabs(number));
  return number < 0 ? middle - magnitude : middle + magnitude;
}

/// A null is a 0 and a value starts with a 1. In a string or a list, a 1 comes before each element and a 0 after all.
void append_key(const column* source, int index, std::string& key) {
  key += is_null(*source, index) ? '\0' : '\1';
  if (key.back() == '\0') { return; }
  if (source->type == type_id::structure) {
    for (const column* field = source + 1; field != source + source->tree_size; field += field->tree_size) {
      append_key(field, index, key);
    }
  } else if (source->type == type_id::string || source->type == type_id::list) {
    for (int i = source->offsets[index]; i < source->offsets[index + 1]; ++i) {
      key += '\1';
      if (source->type == type_id::list) {
        append_key(source + 1, i, key);
      } else {
        key += static_cast<const char*>(source->data)[i];
      }
    }
    key += '\0';
  } else {
    const std::uint64_t rank = rank_at(*source, index);
    char digits[8];
    for (int i = 0; i < 8; ++i) { digits[i] = static_cast<char>(rank >> (56 - 8 * i)); }
    key.append(digits, sizeof digits);
  }
}

/// Overwrites `key`, whose memory is kept from row to row. Returns whether a top-level column is null.
bool write_key(const table& input, int row, std::string& key) {
  key.clear();
  bool has_null = false;
  for (int at = 0; at < input.column_count; at += input.columns[at].tree_size) {
    has_null |= is_null(input.columns[at], row);
    append_key(input.columns + at, row, key);
  }
  return has_null;
}

enum class step : char { down, level, up };

/// How each row stands to the one before it. The first row, and one past the last, count as steps up.
std::vector<step> steps_between_rows(const table& input, const int* order = nullptr) {
  std::vector<step> steps(input.rows + 1, step::up);
  for_each_chunk(input.rows, [&](int first, int end) {
    std::string previous;
    std::string current;
    for (int i = std::max(first - 1, 0); i < end; ++i) {
      write_key(input, order != nullptr ? order[i] : i, current);
      if (i > 0 && i >= first && current <= previous) { steps[i] = current == previous ? step::level : step::down; }
      previous.swap(current);
    }
  });
  return steps;
}

/// Calls `action(first, end)` for each run of equal rows, in order.
template <class Action>
void for_each_run(const table& input, const int* order, Action action) {
  const std::vector<step> steps = steps_between_rows(input, order);
  for (int first = 0, end = 1; end <= input.rows; ++end) {
    if (steps[end] != step::level) { action(std::exchange(first, end), end); }
  }
}

/// Calls `action(group, first, end)` for each group, in no particular order.
template <class Action>
void for_each_group(grouping groups, int rows, Action action) {
  for_each_chunk(rows, [&](int first_row, int end_row) {
    for (int first = first_row; first < end_row; ++first) {
      const int group = groups.labels[first];
      if (first > 0 && groups.labels[first - 1] == group) { continue; }
      int end = first;
      while (end < rows && groups.labels[end] == group) { ++end; }
      action(group, first, end);
    }
  });
}

/// Sets each group that has more than `too_few` numbers to `finish(sum of squared deviations, count)`.
template <class Finish>
void finish_groups(const group_m2_task& task, int too_few, Finish finish) {
  for_each_group(task.groups, task.rows, [&](int group, int first, int end) {
    std::vector<double> numbers;
    numbers.reserve(end - first);
    for (int row = first; row < end; ++row) {
      if (!is_null(task.input, row)) { numbers.push_back(number_at(task.input, row)); }
    }
    const int count = static_cast<int>(numbers.size());
    const long double mean = std::accumulate(numbers.begin(), numbers.end(), 0.0L) / count;
    long double m2 = 0;
    for (const double number : numbers) { m2 += (number - mean) * (number - mean); }
    task.valid[group] = count > too_few;
    task.results[group] = count > too_few ? static_cast<double>(finish(m2, count)) : 0;
  });
}

}  // namespace

std::string sort_key(const table& input, int row) {
  std::string key;
  write_key(input, row, key);
  return key;
}

void reference(const unique_count_task& task) {
  *task.count = 0;
  for_each_run(task.input, nullptr, [&](int, int) { ++*task.count; });
}

void reference(const unique_task& task) {
  *task.count = 0;
  for_each_run(task.input, nullptr, [&](int first, int end) {
    if (task.keep == keep_rule::none && end - first > 1) { return; }
    task.kept[(*task.count)++] = task.keep == keep_rule::last ? end - 1 : first;
  });
}

void reference(const group_offsets_task& task) {
  *task.count = 0;
  for_each_run(task.input, task.order, [&](int first, int) { task.starts[(*task.count)++] = first; });
}

void reference(const contains_task& task) {
  const std::string needle = sort_key(task.needle, 0);
  std::atomic<bool> found = false;
  for_each_chunk(task.input.rows, [&](int first, int end) {
    std::string key;
    for (int row = first; row < end; ++row) {
      write_key(task.input, row, key);
      if (key == needle) { found = true; }
    }
  });
  *task.answer = found;
}

void reference(const is_sorted_task& task) {
  const std::vector<step> steps = steps_between_rows(task.input);
  *task.answer = std::find(steps.begin(), steps.end(), step::down) == steps.end();
}

// It does not rely on the rows being sorted within their groups, so a table that is not shows as a mismatch.
void reference(const group_nunique_task& task) {
  for_each_group(task.groups, task.input.rows, [&](int group, int first, int end) {
    std::vector<std::string> keys;
    std::string key;
    for (int row = first; row < end; ++row) {
      const bool has_null = write_key(task.input, row, key);
      if ((task.count_nulls || !has_null) && (keys.empty() || keys.back() != key)) { keys.push_back(key); }
    }
    std::sort(keys.begin(), keys.end());
    task.distinct[group] = static_cast<int>(std::unique(keys.begin(), keys.end()) - keys.begin());
  });
}

void reference(const group_m2_task& task) {
  finish_groups(task, 0, [](long double m2, int) { return m2; });
}

void reference(const group_std_task& task) {
  finish_groups(task, task.ddof, [&](long double m2, int count) { return std::sqrt(m2 / (count - task.ddof)); });
}

}  // namespace kduel::kernels::rows
