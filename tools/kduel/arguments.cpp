// The only user of CLI11.
#include "commands.hpp"

#include <kduel/base/console.hpp>
#include <kduel/drive/environment.hpp>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace kduel::cli {

namespace {
constexpr const char* overview = R"(Examples:
  kduel init mine                     write mine.cu and mine.json
  kduel run mine.json                 check and time them
  kduel gate sweep.json --old main    fail if the working tree is wrong, or slower than main

Exit codes: 0 fine, 1 regression, 2 bad input, 3 wrong result, 4 not measured, 5 undecided.
`kduel COMMAND --help` has each command's options.)";

class parser {
 public:
  explicit parser(arguments& into) : into_(&into) {
    app_.set_version_flag("--version", fmt::format("kduel {}", version()));
    app_.footer(overview);
    app_.require_subcommand(0, 1);
    add_measuring();
    add_tune();
    add_bisect();
    add_build();
    add_stored();

    add(subcommand::list, "list", "Show workloads, their variants and axes, and the GPUs",
        "kduel list\n  kduel list mine.json")
        .add_option("SWEEP", into.files, "Show the workloads of these sweeps, in place of the bundled ones");
    CLI::App& starter = add(subcommand::init, "init", "Write a workload and a sweep that run at once",
                            "kduel init mine && kduel run mine.json");
    starter.add_option("NAME", into.files, "Writes NAME.cu and NAME.json")->required()->expected(1);
    starter.add_flag("--host", into.host, "Write NAME.cpp, which needs no GPU");
    starter.add_flag("--python", into.python, "Write NAME.py, which needs NumPy and no GPU");
  }

  bool parse(int count, char** words) {
    if (count > 1 && words[1][0] != '-' && !contains(names_, words[1])) {
      fail_input("{}", unknown_name("command", words[1], names_));
    }
    try {
      app_.parse(count, words);
    } catch (const CLI::ParseError& problem) {
      if (problem.get_exit_code() != 0) { fail_input("{}; see --help", problem.what()); }
      app_.exit(problem);
      return false;
    }
    if (app_.get_subcommands().empty()) { fail_input("a command is needed\n{}", app_.help()); }
    return true;
  }

 private:
  CLI::App& add(subcommand command, const std::string& name, const std::string& purpose, const std::string& examples) {
    names_.push_back(name);
    return *app_.add_subcommand(name, purpose)->footer("Examples:\n  " + examples)->callback([this, command] {
      into_->command = command;
    });
  }

  static void add_text(CLI::App& to, const std::string& name, std::optional<std::string>& into,
                       const std::string& shape, const std::string& help) {
    to.add_option_function<std::string>(
          name, [&into](const std::string& text) { into = text; }, help)
        ->type_name(shape);
  }

  static void add_count(CLI::App& to, const std::string& name, std::optional<int>& into, int most,
                        const std::string& help) {
    to.add_option_function<int>(name, [&into](const int& count) { into = count; }, help)->check(CLI::Range(1, most));
  }

  void add_outputs(CLI::App& to, const std::string& output_help) {
    to.add_option("-o,--output", into_->output, output_help)->type_name("FILE");
    to.add_option("--format", into_->format, "table (the default), md, html, csv or junit")->type_name("FORMAT");
  }

  void add_any_gpu(CLI::App& to) {
    to.add_flag("--any-gpu", into_->any_gpu, "Allow results from different GPU models");
  }

  void add_allow_removed(CLI::App& to) {
    to.add_flag("--allow-removed", into_->allow_removed, "Pass although a variant or a case is gone");
  }

  void add_allow_new(CLI::App& to) {
    to.add_flag("--allow-new", into_->allow_new, "Pass a change that first adds the benchmark, and so has no old code");
  }

  void add_axes(CLI::App& to, const std::string& help) {
    to.add_option("-a,--axis", into_->axes, help)->type_name("AXIS=V1,V2")->allow_extra_args(false);
  }

  void add_sweeps(CLI::App& to) {
    to.add_option("SWEEP", into_->files, "Sweep files, or the sources of workloads")->required();
    add_outputs(to, "Write the result file here");
    add_text(to, "--old", into_->old_revision, "REV", "Build the old side from this git revision");
    add_text(to, "--new", into_->new_revision, "REV", "Build the new sides from this one (default: the working tree)");
    add_axes(to, "Use these values of an axis");
  }

  void add_judging(CLI::App& to) {
    add_text(to, "--threshold", into_->threshold, "PERCENT", "The least change that matters (default: 2%)");
    add_text(to, "--seed", into_->seed, "N", "Seeds the inputs and the order of launches");
    add_text(to, "--budget", into_->budget, "SECONDS", "Sampling time for one comparison (default: 5)");
    add_text(to, "--timeout", into_->timeout, "SECONDS", "The limit for one launch (default: 30)");
    add_count(to, "--soak", into_->soak, 1'000'000,
              "Launch and check each side this many times (default for gate: 600, or as many as take 0.2 s)");
    to.add_option("--device", into_->device, "The GPU's number in `kduel list`")->check(CLI::Range(0, 1023));
    to.add_option("--reference", into_->reference, "Whose inputs and reference count: old (the default) or new")
        ->type_name("SIDE");
  }

  void add_measuring() {
    CLI::App& run =
        add(subcommand::run, "run", "Check and time the sides of a sweep, and print the table",
            "kduel run sweep.json -o result.json\n  kduel run sweep.json -a bins=128,65536 --find-cliff bins");
    CLI::App& gate = add(subcommand::gate, "gate", "Check and time, and fail on a regression",
                         "kduel gate sweep.json --old main\n  kduel gate sweep.json --baseline baseline.json");
    for (CLI::App* to : {&run, &gate}) {
      add_sweeps(*to);
      add_judging(*to);
      add_text(*to, "--shard", into_->shard, "I/N", "Run only the I-th of N parts");
      to->add_flag("--dry-run", into_->dry_run, "List the cases, and run none");
      to->add_flag("--check-only", into_->check_only, "Check, and do not time");
      to->add_flag("--resume", into_->resume, "Go on with the unfinished run of -o");
      to->add_flag("--build-cost", into_->build_cost, "Also measure the builds, as `kduel build` does");
    }
    run.add_flag("--profile", into_->profile, "Launch each side once, in an NVTX range, for ncu or nsys");
    run.add_option("--find-cliff", into_->cliff_axis, "Bisect each jump in time along this axis")->type_name("AXIS");
    add_text(gate, "--baseline", into_->baseline, "FILE", "Also compare each side with the same side in this result");
    add_any_gpu(gate);
    add_allow_removed(gate);
    add_allow_new(gate);
  }

  void add_tune() {
    CLI::App& to =
        add(subcommand::tune, "tune", "Choose the fastest right values of the axes that a sweep's \"tune\" names",
            "kduel tune sweep.json -o result.json");
    to.add_option("SWEEP", into_->files, "A sweep file")->required()->expected(1);
    add_outputs(to, "Write the result file here");
    add_axes(to, "Use these values of an axis");
    add_judging(to);
  }

  void add_bisect() {
    CLI::App& to = add(subcommand::bisect, "bisect", "Find the first commit at which a sweep is wrong, or slower",
                       "kduel bisect sweep.json --good v1.2 --bad main");
    to.add_option("SWEEP", into_->files, "A sweep file")->required()->expected(1);
    add_text(to, "--good", into_->old_revision, "REV", "A revision from before the change");
    add_text(to, "--bad", into_->new_revision, "REV", "A later one, which is wrong or slower");
    to.get_option("--good")->required();
    to.get_option("--bad")->required();
    add_axes(to, "Use these values of an axis");
    add_judging(to);
  }

  void add_build() {
    CLI::App& to = add(subcommand::build, "build", "Measure compile cost and inspect machine code; needs no GPU",
                       "kduel build sweep.json --old main --arch sm_90");
    add_sweeps(to);
    to.add_option("--arch", into_->arch, "The target, such as sm_90 (default: the GPU's, else sm_90)")
        ->type_name("ARCH");
    add_count(to, "--repeats", into_->repeats, 1000, "Compiles of each side (default: 3, or 1 if they are slow)");
    add_count(to, "-j,--jobs", into_->jobs, 1000, "Compiles at once (default: half the cores)");
  }

  void add_stored() {
    CLI::App& two =
        add(subcommand::compare, "compare", "Compare two stored results, and fail on a regression",
            "kduel compare baseline.json today.json\n  kduel compare nvbench_old.json nvbench_new.json --threshold 5%");
    two.add_option("FILES", into_->files, "OLD and NEW: kduel, NVBench or Google Benchmark JSON")
        ->required()
        ->expected(2);
    add_outputs(two, "Write the comparison here, as a result file");
    add_text(two, "--threshold", into_->threshold, "PERCENT",
             "The least change that matters (default: NEW's own, else 2%)");
    add_axes(two,
             "Compare only the cases with these values. `workload` is an axis too, and a final * matches any text");
    add_any_gpu(two);
    add_allow_removed(two);

    CLI::App& shown = add(subcommand::report, "report", "Show a stored result",
                          "kduel report result.json --format html -o result.html");
    shown.add_option("RESULT", into_->files, "A result file")->required()->expected(1);
    add_outputs(shown, "Write the report here, in place of standard output");

    CLI::App& series = add(subcommand::trend, "trend", "Show stored results over time, and where they changed",
                           "kduel trend nightly/*.json --format html -o trend.html");
    series.add_option("RESULT", into_->files, "Result files")->required();
    series.add_option("-o,--output", into_->output, "Write the report here, in place of standard output")
        ->type_name("FILE");
    series.add_option("--format", into_->format, "table (the default), md or html")->type_name("FORMAT");
    add_text(series, "--threshold", into_->threshold, "PERCENT",
             "The least step that matters (default: the results' own)");
    add_any_gpu(series);

    CLI::App& joined = add(
        subcommand::merge, "merge", "Join shards, or repeated runs into a baseline",
        "kduel merge run1.json run2.json run3.json -o baseline.json\n  kduel merge shard-*.json -o all.json --gate");
    joined.add_option("RESULT", into_->files, "Result files")->required();
    joined.add_option("-o,--output", into_->output, "Write the joined result here")->type_name("FILE")->required();
    joined.add_flag("--gate", into_->as_gate, "Print the table, and exit as `gate` would for the whole");
    joined.add_option("--format", into_->format, "The table's format, with --gate")->type_name("FORMAT");
    add_any_gpu(joined);
    add_allow_removed(joined);
    add_allow_new(joined);
    joined.add_flag("--any-build", into_->any_build,
                    "Allow shards or repeats whose binaries differ, as separate builds of one source can");
  }

  CLI::App app_{"Checks and times old and new GPU kernels side by side.", "kduel"};
  arguments* into_;
  strings names_;
};
}  // namespace

std::optional<arguments> parse_arguments(int count, char** words) {
  arguments given{.typed = strings(words + 1, words + count)};
  return parser(given).parse(count, words) ? std::optional(std::move(given)) : std::nullopt;
}

}  // namespace kduel::cli
