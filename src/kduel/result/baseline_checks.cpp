#include <kduel/result/baseline_checks.hpp>

#include <kduel/result/match.hpp>

namespace kduel {

namespace {
/// Empty if the two have digests of their answers to the same inputs.
std::string why_answers_cannot_meet(const case_result& owner, const case_result* stored) {
  if (stored == nullptr) { return "the baseline has no right run of it; make the baseline again"; }
  if (stored->output_digests.empty()) { return "the baseline keeps no digests of its outputs; make it again"; }
  if (owner.output_digests.empty()) { return "this run kept no digests of its outputs; measure it again"; }
  if (owner.input_digest.empty() || owner.input_digest != stored->input_digest) {
    return "the baseline was made from other inputs; use its seed, or make it again";
  }
  return {};
}

stored_times times_of(const side_result& side) {
  return {run_medians(side), side.stated.value_or(moments_of(side.samples_s)), side.stated.has_value()};
}

double untimed_steps_s(const side_result& side) { return side.before_each_s.value_or(0) + side.collect_s.value_or(0); }

std::string advice_on(const comparison& compared) {
  if (1 / compared.speedup <= 1 + compared.threshold) { return "its median passes, but some launches are slow"; }
  return compared.method == method::runs
             ? "the baseline's runs differ too much to tell; merge more runs into it"
             : fmt::format("the change is within the noise between runs; merge {} or more runs into the baseline",
                           runs_for_prediction);
}
}  // namespace

void check_answer(case_result& owner, side_result& side, const case_result* stored) {
  if (side.status != side_status::ok || (owner.oracle == oracle::reference && !side.unchecked)) { return; }
  std::string uncovered = why_answers_cannot_meet(owner, stored);
  if (uncovered.empty()) {
    if (owner.output_digests.size() != stored->output_digests.size()) {
      uncovered = "the baseline has other outputs; make it again";
    }
    for (const auto& [name, digest] : owner.output_digests) {
      const auto before = stored->output_digests.find(name);
      if (before == stored->output_digests.end() || before->second.empty() || digest.empty()) {
        uncovered = fmt::format("the baseline has no exact answer for \"{}\"", name);
      } else if (before->second != digest) {
        side.status = side_status::wrong;
        side.message = fmt::format(
            "on the same inputs, \"{}\" differs from the baseline's; if that is meant, make the baseline again", name);
      }
    }
  }
  if (!side.unchecked || side.status != side_status::ok) { return; }
  side.message = uncovered;
  side.unchecked = !uncovered.empty();
  if (!side.unchecked) { owner.oracle = oracle::baseline; }
}

void compare_times(side_result& side, const side_result& stored, paired_test test) {
  stored_times before = times_of(stored);
  stored_times now = times_of(side);
  double old_s = *stored.median_s;
  if (side.time_is_mean != stored.time_is_mean) {
    if (before.samples.mean_s <= 0 || now.samples.mean_s <= 0) {
      side.baseline_fault = "one file states only its mean, and the other only its median";
      return;
    }
    stored_times& with_median = side.time_is_mean ? before : now;
    with_median.runs = {with_median.samples.mean_s};
    old_s = before.samples.mean_s;
  }
  // The stored time includes the time to queue the work, so today's must too. The sum is only an upper bound.
  const bool adds_host_time = stored.from_call && !side.from_call;
  if (adds_host_time) {
    for (double& time : now.runs) { time += side.host_s.value_or(0); }
    now.samples.mean_s += side.host_s.value_or(0);
  }

  comparison& compared = side.stored.emplace(comparison{judge_stored(before, now, test)});
  compared.method = before.runs.size() >= runs_for_prediction ? method::runs : method::threshold;
  compared.threshold = test.threshold;
  compared.old_median_s = old_s;
  compared.from_call = adds_host_time;
  if (adds_host_time || side.time_is_mean != stored.time_is_mean) { compared.new_median_s = old_s / compared.speedup; }
  if (compared.verdict == verdict::faster) {
    const double moved_s = untimed_steps_s(side) - untimed_steps_s(stored);
    compared.work_moved = old_s / compared.speedup + moved_s > old_s / (1 + test.threshold);
    if (adds_host_time || compared.work_moved) { compared.verdict = verdict::not_slower; }
  }
  if (compared.verdict == verdict::undecided) { compared.advice = advice_on(compared); }
  if (compared.verdict == verdict::slower || compared.verdict == verdict::faster) {
    compared.old_launched = stored.launched;
  }
}

}  // namespace kduel
