// Runs the operations on samples, so that one set of tests serves the reference, the CPU and each form on the GPU.
#pragma once

#include "../tasks.hpp"
#include "sample.hpp"

#include <gtest/gtest.h>

#include <memory>
#include <optional>
#include <variant>

namespace kduel::kernels::rows {

using any_task = std::variant<unique_count_task, unique_task, group_offsets_task, contains_task, is_sorted_task,
                              group_nunique_task, group_std_task, group_m2_task>;
using integers = std::vector<int>;
using reals = std::vector<std::optional<double>>;

/// Works in host memory, unless a subclass says otherwise. Memory lasts as long as the runner.
class runner {
 public:
  virtual ~runner() = default;

  int unique_count(const sample& input);
  integers unique(const sample& input, keep_rule keep);
  integers group_offsets(const sample& input, const integers& order);
  bool contains(const sample& input, const sample& needle);
  bool is_sorted(const sample& input);
  integers group_nunique(const sample& input, const integers& labels, bool count_nulls);
  reals group_std(const sample& input, const integers& labels, int ddof);
  reals group_m2(const sample& input, const integers& labels);

  table place(const sample& input);

  /// Holds rubbish.
  virtual void* allocate(std::size_t bytes);

 private:
  virtual void copy(void* to, const void* from, std::size_t bytes);
  virtual void run(const any_task& task) = 0;

  template <class T>
  T* output(std::size_t count);
  template <class T>
  const T* place(const std::vector<T>& values);
  template <class T>
  std::vector<T> fetch(const T* values, std::size_t count);
  bool fetch(const bool* flag);
  std::vector<column> place_columns(const sample& input);
  grouping place_groups(const integers& labels);
  group_m2_task m2_task(const sample& input, const integers& labels);
  reals fetch_reals(const group_m2_task& task);

  std::vector<std::vector<std::uint8_t>> blocks_;
};

std::unique_ptr<runner> make_reference();

/// What a test runs on. `make` gives null where that needs a GPU and there is none.
struct subject {
  const char* name;
  std::unique_ptr<runner> (*make)();
};

inline std::ostream& operator<<(std::ostream& out, const subject& printed) { return out << printed.name; }

class subject_test : public testing::TestWithParam<subject> {
 protected:
  void SetUp() override {
    tested = GetParam().make();
    if (!tested) { GTEST_SKIP() << "no GPU"; }
  }

  std::unique_ptr<runner> tested;
};

/// Cases whose answers are written out.
class rows_known_answer : public subject_test {};

/// Seeded random tables, against the reference.
class rows_agreement : public subject_test {};

/// Nulls must match, NaN matches NaN, and other numbers must be within `moments_tolerance`.
testing::AssertionResult agree(const reals& found, const reals& expected);

}  // namespace kduel::kernels::rows
