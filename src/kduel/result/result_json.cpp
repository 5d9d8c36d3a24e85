#include <kduel/result/result_json.hpp>

#include <kduel/base/launched_json.hpp>
#include <kduel/stats/order.hpp>

#include <cmath>
#include <set>

namespace kduel {

namespace {
constexpr std::string_view unchecked_status = "unchecked";

void require_times(const std::vector<double>& times) {
  if (std::ranges::any_of(times, [](double time) { return time < 0; })) { fail_input("a time is negative"); }
}

void write_flag(json& object, const char* name, bool is_set) {
  if (is_set) { object[name] = true; }
}

void write_comparison(json& object, const comparison& compared) {
  object["verdict"] = compared.verdict;
  object["speedup"] = compared.speedup;
  write_member(object, "speedup_interval", compared.speedup_interval);
  write_member(object, "total_ratio", compared.total_ratio);
  object["method"] = compared.method;
  object["threshold"] = compared.threshold;
  object["old_median_s"] = compared.old_median_s;
  if (compared.new_median_s > 0) { object["new_median_s"] = compared.new_median_s; }
  if (compared.launches_per_block > 0) {
    object["launches_per_block"] = compared.launches_per_block;
    object["old_samples_from"] = compared.old_samples_from;
  }
  if (compared.dropped_blocks > 0) { object["dropped_blocks"] = compared.dropped_blocks; }
  write_flag(object, "confirmed", compared.confirmed);
  write_flag(object, "offset_limited", compared.offset_limited);
  write_flag(object, "far_apart", compared.far_apart);
  write_flag(object, "work_moved", compared.work_moved);
  write_flag(object, "pair_from_call", compared.from_call);
  write_member(object, "old_launched", compared.old_launched);
  write_member(object, "advice", compared.advice);
}

comparison read_comparison(const json& object) {
  comparison compared;
  object.at("verdict").get_to(compared.verdict);
  read_member(object, "speedup", compared.speedup);
  read_member(object, "speedup_interval", compared.speedup_interval);
  read_member(object, "total_ratio", compared.total_ratio);
  read_member(object, "method", compared.method);
  read_member(object, "threshold", compared.threshold);
  read_member(object, "old_median_s", compared.old_median_s);
  read_member(object, "launches_per_block", compared.launches_per_block);
  read_member(object, "old_samples_from", compared.old_samples_from);
  read_member(object, "dropped_blocks", compared.dropped_blocks);
  read_member(object, "confirmed", compared.confirmed);
  read_member(object, "new_median_s", compared.new_median_s);
  read_member(object, "offset_limited", compared.offset_limited);
  read_member(object, "far_apart", compared.far_apart);
  read_member(object, "work_moved", compared.work_moved);
  read_member(object, "pair_from_call", compared.from_call);
  read_member(object, "old_launched", compared.old_launched);
  read_member(object, "advice", compared.advice);
  if (compared.speedup < 1e-100) { fail_input("a speedup is not positive"); }
  return compared;
}
}  // namespace

void to_json(json& pair, const interval& bounds) {
  const auto finite = [](double bound) { return std::fmin(bound, 1e308); };  // or it would be written as null
  pair = json::array({finite(bounds.low), finite(bounds.high)});
}
void from_json(const json& pair, interval& bounds) { bounds = {pair.at(0).get<double>(), pair.at(1).get<double>()}; }

KDUEL_RECORD(moments, mean_s, deviation_s, count)
KDUEL_RECORD(failed_run, status, message)

void to_json(json& object, const side_result& side) {
  object["label"] = side.label;
  object["variant"] = side.variant;
  write_member(object, "former_variant", side.former_variant);
  object["role"] = side.role;
  write_member(object, "against", side.against);
  object["status"] = side.unchecked && side.status == side_status::ok ? unchecked_status : name_of(side.status);
  write_member(object, "message", side.message);
  write_member(object, "presence", side.presence);
  write_member(object, "notes", side.notes);
  write_member(object, "commit", side.commit);
  write_member(object, "commit_date", side.commit_date);
  if (side.checked_launches > 0) { object["checked_launches"] = side.checked_launches; }
  write_member(object, "tolerance_used", side.tolerance_used);
  write_member(object, "host_s", side.host_s);
  write_member(object, "before_each_s", side.before_each_s);
  write_member(object, "collect_s", side.collect_s);
  write_flag(object, "from_call", side.from_call);
  write_member(object, "median_s", side.median_s);
  // A side's first comparison is written flat, so that scripts find "verdict" in one place.
  if (side.paired || side.stored) { write_comparison(object, side.paired ? *side.paired : *side.stored); }
  if (side.paired && side.stored) { write_comparison(object["baseline"], *side.stored); }
  write_member(object, "baseline_fault", side.baseline_fault);
  write_member(object, "failed_run", side.failed_run);
  write_member(object, "stated", side.stated);
  write_flag(object, "time_is_mean", side.time_is_mean);
  write_member(object, "launched", side.launched);
  write_member(object, "run_medians_s", side.run_medians_s);
  object["samples_s"] = side.samples_s;
}

void from_json(const json& object, side_result& side) {
  object.at("label").get_to(side.label);
  side.unchecked = object.at("status").get_ref<const std::string&>() == unchecked_status;
  if (!side.unchecked) { object["status"].get_to(side.status); }
  read_member(object, "variant", side.variant);
  read_member(object, "role", side.role);
  read_member(object, "against", side.against);
  read_member(object, "message", side.message);
  read_member(object, "presence", side.presence);
  read_member(object, "notes", side.notes);
  read_member(object, "commit", side.commit);
  read_member(object, "commit_date", side.commit_date);
  read_member(object, "former_variant", side.former_variant);
  read_member(object, "checked_launches", side.checked_launches);
  read_member(object, "tolerance_used", side.tolerance_used);
  read_member(object, "host_s", side.host_s);
  read_member(object, "before_each_s", side.before_each_s);
  read_member(object, "collect_s", side.collect_s);
  read_member(object, "from_call", side.from_call);
  read_member(object, "median_s", side.median_s);
  read_member(object, "baseline_fault", side.baseline_fault);
  read_member(object, "failed_run", side.failed_run);
  read_member(object, "stated", side.stated);
  read_member(object, "time_is_mean", side.time_is_mean);
  read_member(object, "launched", side.launched);
  read_member(object, "run_medians_s", side.run_medians_s);
  read_member(object, "samples_s", side.samples_s);
  require_times(side.samples_s);
  require_times(side.run_medians_s);
  require_times({side.median_s.value_or(0)});
  if (!side.median_s && side.status == side_status::ok && !side.samples_s.empty()) {
    side.median_s = median(side.samples_s);
  }
  if (object.contains("verdict")) {
    const comparison first = read_comparison(object);
    (first.method == method::paired ? side.paired : side.stored) = first;
  }
  if (object.contains("baseline")) { side.stored = read_comparison(object["baseline"]); }
}

void to_json(json& object, const case_result& one) {
  to_json(object, one.id);
  object["oracle"] = one.oracle;
  write_member(object, "floor_s", one.floor_s);
  object["bytes"] = one.bytes;
  object["sampling_s"] = one.sampling_s;
  object["threshold"] = one.threshold;
  write_member(object, "sm_clock_mhz", one.sm_clock_mhz);
  if (one.flops > 0) { object["flops"] = one.flops; }
  write_flag(object, "throttled", one.throttled);
  write_flag(object, "shared_player", one.shared_player);
  write_flag(object, "same_answer", one.same_answer);
  write_member(object, "input_digest", one.input_digest);
  write_member(object, "output_digests", one.output_digests);
  write_flag(object, "launches_uncounted", one.launches_uncounted);
  object["sides"] = one.sides;
}

void from_json(const json& object, case_result& one) {
  from_json(object, one.id);
  read_member(object, "oracle", one.oracle);
  read_member(object, "floor_s", one.floor_s);
  read_member(object, "bytes", one.bytes);
  read_member(object, "sampling_s", one.sampling_s);
  read_member(object, "threshold", one.threshold);
  if (one.threshold <= 0) { fail_input("a threshold is not positive"); }
  read_member(object, "sm_clock_mhz", one.sm_clock_mhz);
  read_member(object, "flops", one.flops);
  read_member(object, "throttled", one.throttled);
  read_member(object, "shared_player", one.shared_player);
  read_member(object, "same_answer", one.same_answer);
  read_member(object, "input_digest", one.input_digest);
  read_member(object, "output_digests", one.output_digests);
  read_member(object, "launches_uncounted", one.launches_uncounted);
  object.at("sides").get_to(one.sides);
  std::set<std::string_view> labels;
  for (auto& side : one.sides) {
    if (!labels.insert(side.label).second) { fail_input("two sides have the label \"{}\"", side.label); }
    const side_result* old_side = side.paired && side.paired->old_median_s == 0 ? one.find_side(side.against) : nullptr;
    if (old_side != nullptr) { side.paired->old_median_s = old_side->median_s.value_or(0); }
  }
}

void to_json(json& object, const tuned_case& one) {
  to_json(object, one.id);
  object["choice"] = one.choice.empty() ? json() : json(one.choice);
  write_member(object, "side", one.side);
  if (one.median_s > 0) { object["median_s"] = one.median_s; }
  object["ties"] = one.ties;
}

void from_json(const json& object, tuned_case& one) {
  from_json(object, one.id);
  read_member(object, "choice", one.choice);
  read_member(object, "side", one.side);
  read_member(object, "median_s", one.median_s);
  read_member(object, "ties", one.ties);
}

KDUEL_RECORD(kernel_facts, name, registers, shared_bytes, stack_bytes, spill_bytes, instructions, opcodes, arch)
KDUEL_RECORD(side_build, label, against, compile_s, compile_samples_s, compile_interval_s, phases_s, peak_memory_bytes,
             code_bytes, identical_code, remarks, limits_exceeded, kernels)
KDUEL_RECORD(build_unit, name, workload, arch, sides)
KDUEL_RECORD(environment, gpu, cpu, driver, compiler, commit, tool, date, commit_date)
KDUEL_RECORD(run_record, id, sweep, code, shard, shards)
KDUEL_RECORD(build_difference, old_build, new_build, files, same_code, stood_in, uncovered)
KDUEL_RECORD(waivers, removed, added)
KDUEL_RECORD(shard_gaps, missing, shards)

void write_summary(json& object, const result& whole) {
  object["complete"] = whole.complete;
  object["activity"] = whole.activity;
  object["depth"] = whole.depth;
  object["command"] = whole.command;
  object["environment"] = whole.environment;
  object["runs"] = whole.runs;
  write_member(object, "gaps", whole.gaps);
  object["waivers"] = whole.waivers;
  write_member(object, "selection", whole.selection);
  write_member(object, "axis_defaults", whole.axis_defaults);
  write_member(object, "differences", whole.differences);
  write_member(object, "notices", whole.notices);
  object["builds"] = whole.builds;
  write_member(object, "tuned_axes", whole.tuned_axes);
  write_member(object, "best", whole.best);
}

void read_summary(const json& object, result& whole) {
  object.at("complete").get_to(whole.complete);
  read_member(object, "activity", whole.activity);
  read_member(object, "depth", whole.depth);
  read_member(object, "command", whole.command);
  read_member(object, "environment", whole.environment);
  read_member(object, "runs", whole.runs);
  read_member(object, "gaps", whole.gaps);
  read_member(object, "waivers", whole.waivers);
  read_member(object, "selection", whole.selection);
  read_member(object, "axis_defaults", whole.axis_defaults);
  read_member(object, "differences", whole.differences);
  read_member(object, "notices", whole.notices);
  read_member(object, "builds", whole.builds);
  read_member(object, "tuned_axes", whole.tuned_axes);
  read_member(object, "best", whole.best);
  for (const auto& run : whole.runs) {
    if (run.shard < 1 || run.shard > run.shards || run.shards > max_shards) {
      fail_input("there is no shard {} of {}", run.shard, run.shards);
    }
  }
}

}  // namespace kduel
