// Everything that a command found. Reports are made from this and nothing else; docs/results.md has its file format.
#pragma once

#include <kduel/base/case_id.hpp>
#include <kduel/base/launched.hpp>
#include <kduel/compile/build_facts.hpp>
#include <kduel/stats/stored.hpp>

#include <algorithm>
#include <map>

namespace kduel {

/// From best to worst.
enum class side_status { ok, skipped, timeout, error, wrong };
constexpr auto names_of(side_status /*tag*/) { return std::array{"ok", "skipped", "timeout", "error", "wrong"}; }

enum class side_role { old_side, new_side };
constexpr auto names_of(side_role /*tag*/) { return std::array{"old", "new"}; }

/// A side that has no counterpart at the other revision, or in the baseline.
enum class presence { added, removed };
constexpr auto names_of(presence /*tag*/) { return std::array{"added", "removed"}; }

/// Interleaved in one run; against five or more stored runs; or against fewer, by threshold alone.
enum class method { paired, runs, threshold };
constexpr auto names_of(method /*tag*/) { return std::array{"paired", "runs", "threshold"}; }

/// What the outputs were held against. `none` is for files of other tools, and cases that never ran.
enum class oracle { none, reference, old_side, baseline };
constexpr auto names_of(oracle /*tag*/) { return std::array{"none", "reference", "old_side", "baseline"}; }

struct comparison : finding {
  kduel::method method = method::paired;
  double threshold = default_threshold;
  double old_median_s = 0;
  double new_median_s = 0;  // old_median_s / speedup, so that the two times agree with their ratio; or 0

  // Paired only. Block i is the new side's samples from i x launches_per_block, and the old side's from
  // old_samples_from further on.
  std::size_t launches_per_block = 0;
  std::size_t old_samples_from = 0;
  std::size_t dropped_blocks = 0;
  bool confirmed = false;       // measured a second time, in fresh players
  bool offset_limited = false;  // the threshold was raised to what two processes can differ by
  bool far_apart = false;       // decided by ranks, on few launches of the slow side; there are no blocks
  bool work_moved = false;      // what the launch gained went into `before_each` or `collect`
  bool from_call = false;       // one of the two waits for the GPU, so both were timed from the call to the end

  launched_list old_launched;  // against a baseline that it is slower or faster than: what the stored side launched
  std::string advice;          // for `undecided`: the command that samples for longer, or what else to do

  /// Undecided, with a total time that is up by twice the threshold.
  [[nodiscard]] bool has_slow_total() const {
    return verdict == verdict::undecided && total_ratio >= 1 + 2 * threshold;
  }

  /// Undecided, and with too much in doubt to pass a gate.
  [[nodiscard]] bool may_be_much_slower() const {
    return verdict == verdict::undecided &&
           (method == method::paired ? admits_large_slowdown(threshold) : shows_large_slowdown(*this, threshold));
  }
};

/// How a side ended in one of several merged runs.
struct failed_run {
  side_status status = side_status::error;
  std::string message;
};

struct side_result {
  std::string label;
  std::string variant;
  std::string former_variant;  // what "renamed" says that it was called, or empty
  side_role role = side_role::new_side;
  std::string against;  // the label of an earlier side of the case, or empty
  side_status status = side_status::ok;
  std::string message;
  std::optional<kduel::presence> presence;
  named_values notes;
  std::string commit;  // that it was built from, with "-dirty" for a working tree that has changed; or empty
  std::string commit_date;

  bool unchecked = false;  // `ok`, but held against nothing except itself. Its status in a file is "unchecked"
  std::size_t checked_launches = 0;
  std::optional<double> tolerance_used;  // its largest error, as a share of what was allowed

  bool from_call = false;        // median_s runs from the call to the end of the work, and so includes host_s
  std::optional<double> host_s;  // that a device variant takes to queue its work
  std::optional<double> before_each_s;
  std::optional<double> collect_s;
  launched_list launched;  // empty for host code, and unless the timer is the trace

  std::optional<double> median_s;  // absent unless the side was right, and timed
  std::vector<double> samples_s;
  std::vector<double> run_medians_s;            // one a run, once repeated runs have been merged
  std::optional<kduel::failed_run> failed_run;  // the worst, where other merged runs were right

  // Files of other tools only.
  std::optional<moments> stated;  // what the file says of its samples or repetitions
  bool time_is_mean = false;      // it states no median, so median_s holds the mean

  std::optional<comparison> paired;  // with `against`
  std::optional<comparison> stored;  // with its namesake in a baseline
  std::string baseline_fault;        // why that namesake could not be compared with
};

struct case_result {
  case_id id;
  kduel::oracle oracle = oracle::none;
  std::optional<double> floor_s;
  std::uint64_t bytes = 0;  // that the floor reads and writes; 0 if unknown
  double flops = 0;         // of one launch; 0 if the workload does not say
  double sampling_s = 0;
  double threshold = default_threshold;
  std::optional<interval> sm_clock_mhz;
  bool throttled = false;      // the card held its clock down, and the sides were warmed up until that was steady
  bool shared_player = false;  // the sides could not have a process each
  bool same_answer = false;    // both seeds gave one answer
  std::string input_digest;    // of the first seed's inputs
  std::map<std::string, std::string> output_digests;  // of the right answer to them, by name; empty for an inexact one
  bool launches_uncounted = false;  // it comes from format 1 or another tool, which have no checked_launches
  std::vector<side_result> sides;

  /// By the workload itself, which is the one way for a case to need no evidence.
  [[nodiscard]] bool is_skipped() const {
    const auto skips = [](const side_result& side) { return side.status == side_status::skipped; };
    return oracle == oracle::none && !sides.empty() && std::ranges::all_of(sides, skips);
  }

  [[nodiscard]] const side_result* find_side(std::string_view label) const {
    for (const auto& side : sides) {
      if (side.label == label) { return &side; }
    }
    return nullptr;
  }
};

/// Any of these may be empty.
struct environment {
  std::string gpu;
  std::string cpu;
  std::string driver;
  std::string compiler;
  std::string commit;
  std::string tool;  // "kduel 0.1.0", "NVBench" or "Google Benchmark"
  std::string date;
  std::string commit_date;
};

inline constexpr int max_shards = 100'000;

/// One process's part in a result. Shards of one run share `sweep`, and every invocation has its own `id`.
struct run_record {
  std::string id;
  std::string sweep;
  std::string code;  // what --resume requires to be unchanged
  int shard = 1;
  int shards = 1;
};

/// The compiled files that differ between two builds. None means that both were made from the same text.
struct build_difference {
  std::string old_build;
  std::string new_build;
  strings files;
  bool same_code = false;  // the two have the same machine code, and load the same libraries
  bool stood_in = false;   // a revision lacks the workload, so the working tree's was compiled in its place
  strings uncovered;       // compiled files in another repository that has uncommitted changes
};

/// What the user let pass without evidence, by name.
struct waivers {
  bool removed = false;  // --allow-removed
  bool added = false;    // --allow-new
};

/// The first of the shards that a merge was not given.
struct shard_gaps {
  std::vector<int> missing;
  int shards = 1;

  [[nodiscard]] std::string text() const {
    return fmt::format("missing shards: {} of {}", fmt::join(missing, ", "), shards);
  }
};

/// What `kduel tune` chose for one case.
struct tuned_case {
  case_id id;           // without the tuned axes
  named_values choice;  // a value for each of those; empty if no candidate was right
  std::string side;     // the label of the side that had them
  double median_s = 0;
  std::vector<named_values> ties;  // from the fastest, each with a "side" too if that is another
};

enum class activity { run, gate, compare, build, merge, tune };
constexpr auto names_of(activity /*tag*/) { return std::array{"run", "gate", "compare", "build", "merge", "tune"}; }

/// How far each case was taken.
enum class depth { timed, checked, profiled };
constexpr auto names_of(depth /*tag*/) { return std::array{"timed", "checked", "profiled"}; }

using selection = std::map<std::string, std::vector<value>>;

struct result {
  bool complete = true;
  kduel::activity activity = activity::run;
  kduel::depth depth = depth::timed;
  std::string command;  // repeats it, quoted for a shell
  kduel::environment environment;
  std::vector<run_record> runs;
  std::optional<shard_gaps> gaps;  // where nothing else keeps it from being complete
  kduel::waivers waivers;
  kduel::selection selection;                         // what -a chose
  std::map<std::string, named_values> axis_defaults;  // by workload
  std::vector<build_difference> differences;
  strings notices;
  std::vector<case_result> cases;
  std::vector<build_unit> builds;
  strings tuned_axes;
  std::vector<tuned_case> best;

  [[nodiscard]] bool is_one_shard() const { return runs.size() == 1 && runs.front().shards > 1; }
};

}  // namespace kduel
