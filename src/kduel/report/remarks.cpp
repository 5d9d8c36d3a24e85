// What a reader should know of a row beyond its cells. Equal remarks are joined over cases, so few hold figures.
#include <kduel/report/document.hpp>

#include <kduel/report/wording.hpp>

namespace kduel::report {

namespace {
/// Less than this between two figures is the timers' own noise.
constexpr double least_gap_s = 2e-6;

/// The time of a step on the GPU includes about this much waiting for its end.
constexpr double device_wait_s = 10e-6;

constexpr double far_beyond_floor = 2;

using phrases = std::vector<phrase>;

void remark_on_case(const case_result& owner, phrases& out) {
  if (owner.throttled) { out.push_back({"the GPU lowered its clock, and the times are those at the lower clock"}); }
  if (owner.shared_player) {
    out.push_back({"the sides shared one process, so a setting that one makes reaches the others", tone::doubtful});
  }
  if (owner.same_answer) {
    out.push_back(
        {"two seeds gave the same answer, so the check cannot tell whether the inputs were read", tone::doubtful});
  }
}

void remark_on_comparison(const row& one, bool is_problem, phrases& out) {
  const comparison& compared = *one.compared;
  const auto say = [&](std::string_view words, tone stress = tone::normal) {
    out.push_back({fmt::format("{} {}", one.pairing(), words), stress});
  };
  if (compared.dropped_blocks > 0) { say("lost samples to throttling"); }
  if (compared.from_call) {
    say(one.is_stored() ? "includes the time to queue its work, since the baseline was timed from the call"
                        : "was timed from the call to the end of the work, since one of the two waits for the GPU");
  }
  if (compared.offset_limited) {
    say(fmt::format("is so short that two processes can differ by {}, which is therefore its threshold",
                    figure_text(100 * compared.threshold, 2, "%")),
        tone::doubtful);
  }
  if (compared.work_moved) {
    say("is not called faster, since what the launch gained went into before_each or collect", tone::doubtful);
  }
  if (compared.verdict != verdict::undecided) { return; }
  if (const double total = compared.total_ratio.value_or(0); total > 1 + compared.threshold) {
    const std::string growth = total < least_factor_in_times ? figure_text(100 * total - 100, 2, "% more time")
                                                             : figure_text(total, 2, " times as long");
    say(fmt::format("takes {}{} in total", one.is_stored() ? "at least " : "", growth), tone::doubtful);
  }
  if (!is_problem) { say("is undecided" + because(compared.advice), tone::doubtful); }
}

void remark_on_state(const row& one, bool is_problem, phrases& out) {
  const side_result& side = *one.side;
  const std::string reason = because(is_problem ? "" : side.message);
  if (one.is_excused()) {
    out.push_back({side.label + " is wrong, and the new side fixes that" + reason, tone::doubtful});
  } else if (side.presence) {
    out.push_back({fmt::format("{} was {}{}", side.label, name_of(*side.presence), reason)});
  } else if (side.status == side_status::skipped && !is_problem) {
    out.push_back({"skipped" + reason});
  } else if (is_dropped(*one.whole, side)) {
    const std::string_view why = side.status == side_status::wrong ? " as wrong" : "";
    out.push_back({fmt::format("{} was dropped{}{}", side.label, why, reason), tone::doubtful});
  }
}

/// The GPU's time is all that is compared, but a caller waits for the host too.
void remark_on_host_time(const row& one, phrases& out) {
  const side_result* old_side = one.old_side();
  if (old_side == nullptr || !old_side->host_s || !one.side->host_s || one.compared == nullptr ||
      one.compared->from_call || one.compared->verdict == verdict::slower) {
    return;
  }
  const double growth_s = *one.side->host_s - *old_side->host_s;
  const double gain_s = one.old_s().value_or(0) - one.new_s().value_or(0);
  if (growth_s <= std::max({gain_s, least_gap_s, *old_side->host_s / 4})) { return; }
  out.push_back({fmt::format("{} takes {} on the host to queue its work, up from {}, which is more than it gained",
                             one.side->label, time_text(one.side->host_s), time_text(old_side->host_s)),
                 tone::doubtful});
}

void remark_on_step(const row& one, std::string_view name, std::optional<double> side_result::* step, phrases& out) {
  const auto step_s = one.side->*step;
  const auto launch_s = one.new_s();
  if (!step_s || !launch_s) { return; }
  const double waiting_s = one.whole->environment.gpu.empty() ? least_gap_s : device_wait_s;
  const side_result* old_side = one.old_side();
  const double old_s = old_side == nullptr ? *step_s : (old_side->*step).value_or(0);
  const bool grew = *step_s > 1.5 * std::max(old_s, waiting_s) && *step_s - std::max(old_s, waiting_s) > *launch_s / 10;
  if (!grew && *step_s - waiting_s <= std::max(*launch_s, waiting_s)) { return; }
  const std::string before = old_s > 0 ? time_text(old_s) : "none";
  out.push_back({fmt::format("{} also spends {} in {}{}", one.side->label, time_text(step_s), name,
                             grew ? fmt::format(", where {} spends {}", old_side->label, before) : ""),
                 grew ? tone::doubtful : tone::normal});
}

void remark_on_floor(const row& one, phrases& out) {
  if (one.share_of_floor() >= far_beyond_floor && *one.owner->floor_s - *one.new_s() > least_gap_s) {
    out.push_back(
        {one.side->label + " is far faster than moving its bytes takes; does it touch them all?", tone::doubtful});
  }
}
}  // namespace

std::vector<phrase> remarks_on(const row& one) {
  const bool is_problem = judge_side(*one.whole, *one.owner, *one.side).code != exit_code::fine;
  phrases out;
  remark_on_case(*one.owner, out);
  if (one.compared != nullptr) {
    remark_on_comparison(one, is_problem, out);
  } else {
    remark_on_state(one, is_problem, out);
  }
  remark_on_host_time(one, out);
  remark_on_step(one, "before_each", &side_result::before_each_s, out);
  remark_on_step(one, "collect", &side_result::collect_s, out);
  remark_on_floor(one, out);
  return out;
}

}  // namespace kduel::report
