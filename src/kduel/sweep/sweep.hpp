// A sweep file, read and checked as far as is possible without its workload. docs/sweeps.md is the manual.
#pragma once

#include <kduel/base/files.hpp>
#include <kduel/base/timing_mode.hpp>
#include <kduel/sweep/document.hpp>

#include <map>

namespace kduel {

inline constexpr std::size_t max_cases = 100'000;

/// How a side's code is made. Paths are absolute, and lie in the working tree whatever the revision.
struct build_spec {
  std::vector<fs::path> sources;
  std::vector<fs::path> includes;
  std::map<std::string, std::string> defines;
  strings flags;
  strings link;          // files, and options that start with a dash
  std::string revision;  // empty for the working tree
  fs::path repository;
  strings prepare;
  fs::path module;
  fs::path python;   // a path, a name to look for on PATH, or empty for the default
  fs::path folder;   // the sweep file's, where the compiler runs
  fs::path project;  // the highest folder that relative paths reach, which stands in for a repository outside git

  [[nodiscard]] bool is_python() const { return !sources.empty() && sources.front().extension() == ".py"; }
  bool operator==(const build_spec&) const = default;
};

struct side_spec {
  std::string variant;  // empty: every variant, or the namesake of the side that it meets
  std::string label;
  build_spec build;
  place where;
  bool is_implied = false;   // stands for a "new" that the sweep left out
  bool meets_first = false;  // with no old side, its first variant takes that part
};

struct axis_values {
  std::string name;
  place where;
  std::vector<std::pair<value, place>> values;
};

/// Axes with their values: the top of a sweep, or an entry of "cases" or "exclude".
struct axis_set {
  std::vector<axis_values> axes;

  [[nodiscard]] const axis_values* find(std::string_view name) const {
    for (const auto& axis : axes) {
      if (axis.name == name) { return &axis; }
    }
    return nullptr;
  }
};

struct case_settings {
  timing_mode timing;
  std::optional<double> threshold;
};

struct case_entry : axis_set {
  case_settings settings;
};

/// How much a figure may grow from the old side to a new one.
struct growth_limit {
  double fraction = 0;
  double amount = 0;
};

enum class build_figure { compile_time, code_size, registers, spills };
constexpr auto names_of(build_figure /*tag*/) { return std::array{"compile_time", "code_size", "registers", "spills"}; }

/// An entry of "builds": sources whose cost is told apart from the rest.
struct unit_spec {
  std::string name;
  std::vector<fs::path> sources;
  std::map<std::string, std::string> defines;
};

enum class suite_format { google_benchmark, nvbench };
constexpr auto names_of(suite_format /*tag*/) { return std::array{"google_benchmark", "nvbench"}; }

/// An existing benchmark program in place of a workload. The program itself is the build's `module`.
struct suite_spec {
  suite_format format = suite_format::google_benchmark;
  strings arguments;
};

struct sweep {
  place where;
  std::string workload;
  place workload_where;
  build_spec build;  // the top's keys, which the sides already include
  std::optional<suite_spec> suite;
  std::optional<side_spec> old_side;
  std::vector<side_spec> new_sides;
  std::map<std::string, std::string> renamed;  // a variant's former name, and its name now

  axis_set axes;
  strings macro_axes;
  std::vector<std::vector<std::pair<std::string, place>>> zips;
  std::vector<axis_set> excludes;
  std::vector<case_entry> entries;                   // at least one
  std::vector<std::pair<std::string, place>> tuned;  // the axes that `kduel tune` chooses

  std::optional<std::uint64_t> seed;
  std::optional<double> budget_s;
  std::optional<double> timeout_s;
  std::map<std::string, std::pair<fs::path, place>> inputs;
  std::map<build_figure, growth_limit> limits;
  std::vector<unit_spec> units;
};

/// `path` names the file in errors, and its folder anchors relative paths. A source file stands for the sweep that has
/// nothing but that "source".
sweep parse_sweep(std::string_view text, const fs::path& path);

sweep load_sweep(const fs::path& path);

bool is_source_file(const fs::path& path);

}  // namespace kduel
