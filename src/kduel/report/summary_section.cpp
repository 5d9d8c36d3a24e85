// What a reviewer needs beside the verdict, before any table.
#include <kduel/report/document.hpp>

#include <kduel/report/wording.hpp>

namespace kduel::report {

namespace {
phrase worst_case_text(const row& worst, const case_titles& titles) {
  std::string what = fmt::format("{} has the verdict {}", worst.side->label, worst.state());
  if (const auto speedup = worst.speedup()) {
    what = fmt::format("{} is {}, {} against {} ({})", worst.side->label, pace_against(*speedup, worst.against()),
                       time_text(worst.new_s()), time_text(worst.old_s()), worst.state());
  }
  return {fmt::format("Worst case: {}: {}", titles.of(worst.owner->id), what), worst.tone()};
}
}  // namespace

section summary_section(const result& reported, const std::vector<group>& groups) {
  const row* worst = nullptr;
  bool any_slower = false;
  bool any_not_slower = false;
  bool any_floor = false;
  for_each_row(groups, [&](const row& one) {
    if (one.concern() > (worst == nullptr ? 0 : worst->concern())) { worst = &one; }
    any_slower = any_slower || one.state() == name_of(verdict::slower);
    any_not_slower = any_not_slower || one.state() == name_of(verdict::not_slower);
    any_floor = any_floor || one.share_of_floor();
  });

  section list{.title = "Summary"};
  const auto say = [&](std::string text, tone stress = tone::normal) {
    list.lines.push_back({std::move(text), stress});
  };
  if (worst != nullptr) { list.lines.push_back(worst_case_text(*worst, case_titles(reported))); }
  if (any_slower && !is_gated(reported) && judge(reported).code == exit_code::fine) {
    say(
        fmt::format("OK means that no side was wrong or went unmeasured. Slower rows do not fail kduel {}; "
                    "they fail kduel gate.",
                    name_of(reported.activity)));
  }
  if (const environment& place = reported.environment; !place.gpu.empty() || !place.cpu.empty()) {
    say(place.gpu.empty() ? "CPU: " + place.cpu : "GPU: " + place.gpu);
  }
  if (const std::string thresholds = thresholds_text(groups); !thresholds.empty()) {
    say(fmt::format("Threshold: {}. A smaller change of time counts as the same.", thresholds));
  }
  if (any_not_slower) {
    say("not_slower means that a slowdown beyond the threshold is ruled out, but the side may be the same or faster.",
        tone::quiet);
  }
  if (any_floor) {
    say("The floor is the time that it takes only to read the inputs and write the outputs. A side at 100% of the "
        "floor is as fast as that.",
        tone::quiet);
  }
  return list;
}

}  // namespace kduel::report
