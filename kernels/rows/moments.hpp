// group_m2 and group_std, in two passes: the means, then the squared deviations from them. One pass over sums of
// squares would lose every digit of numbers that are large and close together.
#pragma once

#include "tasks.hpp"

#include <kduel/workload/errors.hpp>

namespace kduel::kernels::rows {

struct alignas(16) tally {
  double sum;
  int count;
};

KDUEL_ANYWHERE inline tally operator+(tally a, tally b) { return {a.sum + b.sum, a.count + b.count}; }

/// Reads numbers of a type that the host has dispatched on.
template <class T>
struct typed_reader {
  KDUEL_ANYWHERE static double read(const column& input, int row) { return static_cast<double>(input.at<T>(row)); }
};

/// Dispatches on the type at every row: one kernel where `typed_reader` makes ten.
struct switching_reader {
  KDUEL_ANYWHERE static double read(const column& input, int row) {
    return visit_number(input.type, [&]<class T>(T) { return typed_reader<T>::read(input, row); });
  }
};

// Both terms read the number before they look at its validity, so that the two loads overlap.
template <class Reader>
struct tally_term {
  column input;

  KDUEL_ANYWHERE tally operator()(int row) const {
    const bool valid = input.is_valid(row);
    const double number = Reader::read(input, row);
    return valid ? tally{number, 1} : tally{0, 0};
  }
};

template <class Reader>
struct deviation_term {
  column input;
  const int* labels;
  const double* means;

  KDUEL_ANYWHERE double operator()(int row) const {
    const bool valid = input.is_valid(row);
    const int label = load(labels + row);
    const double deviation = Reader::read(input, row) - load(means + label);
    return valid ? deviation * deviation : 0;
  }
};

struct mean_of_group {
  const tally* tallies;
  KDUEL_ANYWHERE double operator()(int group) const { return tallies[group].sum / tallies[group].count; }
};

/// Leaves the sums of squared deviations in the task's results, and returns each group's tally.
template <class Algorithms>
const tally* sum_squared_deviations(Algorithms with, const group_m2_task& task) {
  if (task.input.type > type_id::f64) { refuse("group_m2 and group_std take a column of numbers"); }
  auto* tallies = with.template scratch<tally>(task.groups.count);
  auto* means = with.template scratch<double>(task.groups.count);
  const auto both_passes = [&]<class Reader>(Reader) {
    sum_by_group(with, task.rows, task.groups, tally_term<Reader>{task.input}, tallies);
    tabulate(with, task.groups.count, mean_of_group{tallies}, means);
    const deviation_term<Reader> term{task.input, task.groups.labels, means};
    sum_by_group(with, task.rows, task.groups, term, task.results);
  };
  if constexpr (Algorithms::dispatches_on_host) {
    visit_number(task.input.type, [&]<class T>(T) { both_passes(typed_reader<T>{}); });
  } else {
    both_passes(switching_reader{});
  }
  return tallies;
}

struct has_numbers {
  const tally* tallies;
  KDUEL_ANYWHERE bool operator()(int group) const { return tallies[group].count > 0; }
};

template <class Algorithms>
void perform(Algorithms with, const group_m2_task& task) {
  tabulate(with, task.groups.count, has_numbers{sum_squared_deviations(with, task)}, task.valid);
}

/// Turns a group's sum of squared deviations into its standard deviation, and returns whether it has one.
struct finish_deviation {
  const tally* tallies;
  int ddof;
  double* results;

  KDUEL_ANYWHERE bool operator()(int group) const {
    const int freedom = tallies[group].count - ddof;
    results[group] = freedom > 0 ? __builtin_sqrt(results[group] / freedom) : 0;
    return freedom > 0;
  }
};

template <class Algorithms>
void perform(Algorithms with, const group_std_task& task) {
  if (task.ddof < 0) { refuse("ddof cannot be negative"); }
  const tally* tallies = sum_squared_deviations(with, task);
  tabulate(with, task.groups.count, finish_deviation{tallies, task.ddof, task.results}, task.valid);
}

}  // namespace kduel::kernels::rows
