#include <kduel/result/repeats.hpp>

#include <kduel/result/match.hpp>
#include <kduel/stats/order.hpp>

namespace kduel {

namespace {
void keep_worse(std::optional<comparison>& kept, const std::optional<comparison>& other) {
  const auto badness = [](const comparison& one) { return std::pair(one.verdict, one.may_be_much_slower()); };
  if (other && (!kept || badness(*other) > badness(*kept))) { kept = other; }
  if (kept) { kept->launches_per_block = 0; }  // the samples of several runs no longer form its blocks
}

void keep_worse(std::optional<failed_run>& kept, const std::optional<failed_run>& other) {
  if (other && (!kept || other->status > kept->status)) { kept = other; }
}

void add_times(side_result& kept, const side_result& repeat) {
  kept.run_medians_s = run_medians(kept);
  std::ranges::copy(run_medians(repeat), std::back_inserter(kept.run_medians_s));
  if (!kept.run_medians_s.empty()) { kept.median_s = median(kept.run_medians_s); }
  kept.samples_s.insert(kept.samples_s.end(), repeat.samples_s.begin(), repeat.samples_s.end());
  if (kept.stated && repeat.stated) { kept.stated = pooled(*kept.stated, *repeat.stated); }
  kept.from_call |= repeat.from_call;
}

void add_repeat(side_result& kept, side_result repeat, const case_id& id) {
  if (kept.status != side_status::ok && (repeat.status == side_status::ok || repeat.status > kept.status)) {
    std::swap(kept, repeat);
  }
  if (kept.status != side_status::ok) { return; }
  if (repeat.status != side_status::ok) {
    keep_worse(kept.failed_run, failed_run{repeat.status, repeat.message});
    return;
  }
  if (kept.time_is_mean != repeat.time_is_mean) {
    fail_input("{}: one file states a median and another only a mean; make them with one release of their tool",
               id.title());
  }
  add_times(kept, repeat);
  keep_worse(kept.failed_run, repeat.failed_run);
  keep_worse(kept.paired, repeat.paired);
  keep_worse(kept.stored, repeat.stored);
  kept.unchecked |= repeat.unchecked;
  kept.checked_launches += repeat.checked_launches;
  kept.tolerance_used = std::max(kept.tolerance_used, repeat.tolerance_used);
  if (kept.baseline_fault.empty()) { kept.baseline_fault = repeat.baseline_fault; }
}

/// An answer that differs between runs on the same inputs can vouch for nothing.
void add_digests(case_result& kept, const case_result& repeat) {
  if (kept.output_digests.empty()) {
    kept.input_digest = repeat.input_digest;
    kept.output_digests = repeat.output_digests;
  }
  if (kept.input_digest != repeat.input_digest) { return; }
  for (auto& [name, digest] : kept.output_digests) {
    const auto other = repeat.output_digests.find(name);
    if (other != repeat.output_digests.end() && other->second != digest) { digest.clear(); }
  }
}
}  // namespace

void add_repeat(case_result& kept, case_result repeat) {
  kept.sampling_s += repeat.sampling_s;
  if (repeat.floor_s) { kept.floor_s = std::min(kept.floor_s.value_or(*repeat.floor_s), *repeat.floor_s); }
  if (const auto& clock = repeat.sm_clock_mhz) {
    const interval seen = kept.sm_clock_mhz.value_or(*clock);
    kept.sm_clock_mhz = {std::min(seen.low, clock->low), std::max(seen.high, clock->high)};
  }
  // A run that failed early knows none of these.
  if (kept.oracle == oracle::none) { kept.oracle = repeat.oracle; }
  kept.bytes = std::max(kept.bytes, repeat.bytes);
  kept.flops = std::max(kept.flops, repeat.flops);
  kept.throttled |= repeat.throttled;
  kept.shared_player |= repeat.shared_player;
  kept.same_answer |= repeat.same_answer;
  kept.launches_uncounted |= repeat.launches_uncounted;
  add_digests(kept, repeat);
  for (auto& side : repeat.sides) {
    const auto namesake = std::ranges::find(kept.sides, side.label, &side_result::label);
    if (namesake == kept.sides.end()) {
      kept.sides.push_back(std::move(side));
    } else {
      add_repeat(*namesake, std::move(side), kept.id);
    }
  }
}

}  // namespace kduel
