#include "runner.hpp"

#include "../host/reference.hpp"

#include <cmath>
#include <cstring>

namespace kduel::kernels::rows {

void* runner::allocate(std::size_t bytes) { return blocks_.emplace_back(bytes, 0xa5).data(); }

void runner::copy(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }

template <class T>
T* runner::output(std::size_t count) {
  return static_cast<T*>(allocate(count * sizeof(T)));
}

template <class T>
const T* runner::place(const std::vector<T>& values) {
  if (values.empty()) { return nullptr; }
  T* placed = output<T>(values.size());
  copy(placed, values.data(), values.size() * sizeof(T));
  return placed;
}

template <class T>
std::vector<T> runner::fetch(const T* values, std::size_t count) {
  std::vector<T> fetched(count);
  if (count > 0) { copy(fetched.data(), values, count * sizeof(T)); }
  return fetched;
}

bool runner::fetch(const bool* flag) {
  const int byte = fetch(reinterpret_cast<const std::uint8_t*>(flag), 1).front();
  EXPECT_LE(byte, 1) << "a flag was not written";
  return byte == 1;
}

std::vector<column> runner::place_columns(const sample& input) {
  std::vector<column> columns = input.types;
  for (std::size_t at = 0; at < columns.size(); ++at) {
    columns[at].validity = place(input.columns[at].validity);
    columns[at].offsets = place(input.columns[at].offsets);
    columns[at].data = place(input.columns[at].data);
  }
  return columns;
}

table runner::place(const sample& input) { return make_table(input.types, place(place_columns(input)), input.rows); }

grouping runner::place_groups(const integers& labels) {
  return {place(labels), labels.empty() ? 0 : labels.back() + 1};
}

int runner::unique_count(const sample& input) {
  const unique_count_task task{place(input), output<int>(1)};
  run(task);
  return fetch(task.count, 1).front();
}

integers runner::unique(const sample& input, keep_rule keep) {
  const unique_task task{place(input), keep, output<int>(input.rows), output<int>(1)};
  run(task);
  return fetch(task.kept, fetch(task.count, 1).front());
}

integers runner::group_offsets(const sample& input, const integers& order) {
  const group_offsets_task task{place(input), place(order), output<int>(input.rows), output<int>(1)};
  run(task);
  return fetch(task.starts, fetch(task.count, 1).front());
}

bool runner::contains(const sample& input, const sample& needle) {
  const contains_task task{place(input), place(needle), output<bool>(1)};
  run(task);
  return fetch(task.answer);
}

bool runner::is_sorted(const sample& input) {
  const is_sorted_task task{place(input), output<bool>(1)};
  run(task);
  return fetch(task.answer);
}

integers runner::group_nunique(const sample& input, const integers& labels, bool count_nulls) {
  const grouping groups = place_groups(labels);
  const group_nunique_task task{place(input), groups, count_nulls, output<int>(groups.count)};
  run(task);
  return fetch(task.distinct, groups.count);
}

group_m2_task runner::m2_task(const sample& input, const integers& labels) {
  const grouping groups = place_groups(labels);
  return {place_columns(input).front(), input.rows, groups, output<double>(groups.count), output<bool>(groups.count)};
}

reals runner::fetch_reals(const group_m2_task& task) {
  const std::vector<double> results = fetch(task.results, task.groups.count);
  const std::vector<std::uint8_t> valid = fetch(reinterpret_cast<const std::uint8_t*>(task.valid), task.groups.count);
  reals fetched(results.size());
  for (std::size_t group = 0; group < results.size(); ++group) {
    EXPECT_TRUE(valid[group] == 1 || (valid[group] == 0 && results[group] == 0)) << "rubbish in group " << group;
    if (valid[group] == 1) { fetched[group] = results[group]; }
  }
  return fetched;
}

reals runner::group_std(const sample& input, const integers& labels, int ddof) {
  const group_std_task task{m2_task(input, labels), ddof};
  run(task);
  return fetch_reals(task);
}

reals runner::group_m2(const sample& input, const integers& labels) {
  const group_m2_task task = m2_task(input, labels);
  run(task);
  return fetch_reals(task);
}

std::unique_ptr<runner> make_reference() {
  class reference_runner : public runner {
    void run(const any_task& task) override {
      std::visit([](const auto& chosen) { reference(chosen); }, task);
    }
  };
  return std::make_unique<reference_runner>();
}

testing::AssertionResult agree(const reals& found, const reals& expected) {
  if (found.size() != expected.size()) { return testing::AssertionFailure() << found.size() << " groups"; }
  for (std::size_t group = 0; group < found.size(); ++group) {
    const std::optional<double> a = found[group];
    const std::optional<double> b = expected[group];
    if (a == b) { continue; }
    if (a && b) {
      const double allowed = moments_tolerance.absolute + moments_tolerance.relative * std::abs(*b);
      if (std::abs(*a - *b) <= allowed || (std::isnan(*a) && std::isnan(*b))) { continue; }
    }
    return testing::AssertionFailure() << "group " << group << " is " << testing::PrintToString(a) << ", not "
                                       << testing::PrintToString(b);
  }
  return testing::AssertionSuccess();
}

}  // namespace kduel::kernels::rows
