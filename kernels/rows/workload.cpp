// The rows workload: eight operations on tables whose types are known only at run time. docs/rows.md is its manual.
#include "host/sides.hpp"

#include <numeric>

namespace kduel::kernels::rows {
namespace {

enum class operation { unique_count, unique, group_offsets, contains, is_sorted, group_nunique, group_std, group_m2 };
enum class schema_name { flat, list, structure, nested };

/// Each starts with a number that is wide enough for any key.
schema schema_named(schema_name name) {
  using enum type_id;
  switch (name) {
    case schema_name::flat: return side_by_side({leaf(i32), leaf(f64)});
    case schema_name::list: return list_of(leaf(i32));
    case schema_name::structure: return struct_of(side_by_side({leaf(i64), leaf(f32), leaf(string)}));
    case schema_name::nested: break;
  }
  return side_by_side({list_of(struct_of(side_by_side({leaf(i32), list_of(leaf(i16))}))), leaf(string)});
}

/// A table of runs of equal rows.
struct runs_input {
  table_input input;
  int run_length;

  [[nodiscard]] int key_count() const { return run_count(input.rows(), run_length); }

  /// Fills it in sorted order, apart from what `disturb(keys, random)` does.
  template <class Disturb>
  void fill(host_inputs h, Disturb disturb) const {
    std::vector<int> keys(input.rows());
    label_runs(keys, run_length, mix(h.seed()));
    rng random(mix(h.seed() + 1), 0);
    disturb(keys, random);
    input.fill(h, keys, key_count());
  }

  void generate_sorted(problem& p) const {
    p.generate([*this](host_inputs h) { fill(h, [](std::vector<int>&, rng&) {}); });
  }
};

input_buffer<int> group_labels(problem& p, int rows, int group_length) {
  const auto labels = p.input<int>("labels", rows);
  p.generate([=](host_inputs h) { label_runs(h[labels], group_length, mix(h.seed() + 2)); });
  return labels;
}

void describe_unique_count(problem& p, const runs_input& runs) {
  runs.generate_sorted(p);
  const auto count = p.output<int>("count", 1);
  add_sides(p, [=](auto& at) { return unique_count_task{at(runs.input), at(count)}; });
}

void describe_unique(problem& p, const runs_input& runs, keep_rule keep) {
  runs.generate_sorted(p);
  const auto count = p.output<int>("count", 1);
  const auto kept = p.output<int>("kept", runs.input.rows()).length_from(count);
  add_sides(p, [=](auto& at) { return unique_task{at(runs.input), keep, at(kept), at(count)}; });
}

void describe_group_offsets(problem& p, const runs_input& runs) {
  const auto order = p.input<int>("order", runs.input.rows());
  p.generate([=](host_inputs h) {
    runs.fill(h, [&](std::vector<int>& keys, rng& random) {
      const std::span<int> shuffled = h[order];
      for (int i = 0; i < std::ssize(shuffled); ++i) {
        shuffled[i] = i;
        std::swap(shuffled[i], shuffled[random.below(i + 1)]);
      }
      const std::vector<int> sorted = keys;
      for (std::size_t i = 0; i < sorted.size(); ++i) { keys[shuffled[i]] = sorted[i]; }
    });
  });
  const auto count = p.output<int>("count", 1);
  const auto starts = p.output<int>("starts", runs.input.rows()).length_from(count);
  add_sides(p, [=](auto& at) { return group_offsets_task{at(runs.input), at(order), at(starts), at(count)}; });
}

// Here and in is_sorted the answer depends on the seed. No form stops early, so the work does not.
void describe_contains(problem& p, const runs_input& runs, const table_input& needle) {
  p.generate([=](host_inputs h) {
    runs.fill(h, [&](std::vector<int>&, rng& random) {
      const int key[] = {random.chance(0.5) ? random.below(runs.key_count()) : runs.key_count()};
      needle.fill(h, key, runs.key_count());
    });
  });
  const auto answer = p.output<bool>("answer", 1);
  add_sides(p, [=](auto& at) { return contains_task{at(runs.input), at(needle), at(answer)}; });
}

void describe_is_sorted(problem& p, const runs_input& runs) {
  p.generate([=](host_inputs h) {
    runs.fill(h, [&](std::vector<int>& keys, rng& random) {
      if (!keys.empty() && random.chance(0.5)) { keys[random.below(keys.size())] = runs.key_count(); }
    });
  });
  const auto answer = p.output<bool>("answer", 1);
  add_sides(p, [=](auto& at) { return is_sorted_task{at(runs.input), at(answer)}; });
}

void describe_group_nunique(problem& p, const runs_input& runs, int group_length, bool count_nulls) {
  runs.generate_sorted(p);
  const auto labels = group_labels(p, runs.input.rows(), group_length);
  const int groups = run_count(runs.input.rows(), group_length);
  const auto distinct = p.output<int>("distinct", groups);
  add_sides(
      p, [=](auto& at) { return group_nunique_task{at(runs.input), {at(labels), groups}, count_nulls, at(distinct)}; });
}

/// group_std where there is a `ddof`, and otherwise group_m2.
void describe_moments(problem& p, const table_input& input, int group_length, std::optional<int> ddof) {
  p.generate([=](host_inputs h) {
    std::vector<int> keys(input.rows());
    std::iota(keys.begin(), keys.end(), 0);
    input.fill(h, keys, input.rows());
  });
  const auto labels = group_labels(p, input.rows(), group_length);
  const int groups = run_count(input.rows(), group_length);
  const auto results = p.output<double>("results", groups).within(moments_tolerance);
  const auto valid = p.output<bool>("valid", groups);
  const auto make_m2_task = [=](auto& at) {
    return group_m2_task{at.only_column(input), input.rows(), {at(labels), groups}, at(results), at(valid)};
  };
  if (ddof) {
    add_sides(p, [=](auto& at) { return group_std_task{make_m2_task(at), *ddof}; });
  } else {
    add_sides(p, make_m2_task);
  }
}

void describe(problem& p, operation chosen, schema_name shape, int rows, double null_fraction, int run_length,
              int list_length, int group_length, keep_rule keep, bool count_nulls, type_id value_type, int ddof) {
  if (chosen == operation::group_std || chosen == operation::group_m2) {
    if (shape != schema_name::flat) { skip("group_std and group_m2 take one column of numbers, so only schema flat"); }
    const table_input input(p, "column", leaf(value_type), rows, {.null_fraction = null_fraction, .ordered = false});
    return describe_moments(p, input, group_length,
                            chosen == operation::group_std ? std::optional(ddof) : std::nullopt);
  }
  const schema types = schema_named(shape);
  const recipe wanted{.null_fraction = null_fraction, .list_length = list_length};
  const runs_input runs{{p, "column", types, rows, wanted}, run_length};
  switch (chosen) {
    case operation::unique_count: return describe_unique_count(p, runs);
    case operation::unique: return describe_unique(p, runs, keep);
    case operation::group_offsets: return describe_group_offsets(p, runs);
    case operation::contains: return describe_contains(p, runs, {p, "needle", types, 1, wanted});
    case operation::is_sorted: return describe_is_sorted(p, runs);
    default: return describe_group_nunique(p, runs, group_length, count_nulls);
  }
}

const axis::values operation_names = {"unique_count", "unique",        "group_offsets", "contains",
                                      "is_sorted",    "group_nunique", "group_std",     "group_m2"};

// Row numbers are 32-bit, as in Arrow, with room left for a kernel to step past the last.
constexpr int most_rows = 2'000'000'000;

const workload registration{
    "rows",
    describe,
    axis{"operation", operation_names}.of(operation_names),
    axis{"schema", {"flat"}}.of({"flat", "list", "struct", "nested"}),
    axis{"rows", {1 << 23}}.between(0, most_rows),
    axis{"null_fraction", {0.0}}.between(0, 1),
    axis{"run_length", {4}}.at_least(1),
    axis{"list_length", {4}}.between(1, 1 << 20),
    axis{"group_length", {64}}.at_least(1),
    axis{"keep", {"first"}}.of({"first", "last", "none"}),
    axis{"count_nulls", {true}},
    axis{"value_type", {"f64"}}.of({"i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64"}),
    axis{"ddof", {1}}.at_least(0)};

}  // namespace
}  // namespace kduel::kernels::rows
