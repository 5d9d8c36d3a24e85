#include <kduel/explain/focus.hpp>

#include <kduel/base/digest.hpp>
#include <kduel/result/match.hpp>

#include <set>

namespace kduel::explain {

namespace {
void keep_side(std::vector<planned_case>& cases, const std::string& label) {
  strings known;
  for (auto& planned : cases) {
    strings kept;
    for (const auto& side : planned.sides) {
      if (side.against.empty()) { continue; }
      if (!contains(known, name_of_side(side.label))) { known.push_back(name_of_side(side.label)); }
      if (name_of_side(side.label) == name_of_side(label)) { kept = {side.label, side.against}; }
    }
    std::erase_if(planned.sides, [&](const planned_side& side) { return !contains(kept, side.label); });
  }
  const std::size_t dropped = std::erase_if(cases, [](const planned_case& planned) { return planned.sides.empty(); });
  if (dropped > 0 && cases.empty()) { fail_input("--side: {}", unknown_name("new side", label, known)); }
}
}  // namespace

std::string digest_of_case(case_id id) {
  id.timing.timer = timer_mode::trace;
  return digest_of(portable_key(id));
}

result run_focused(const session_options& options, const focus& wanted) {
  auto sweeps = sweeps_of(options);
  if (std::ranges::any_of(sweeps, [](const auto& one) { return one.swept.suite.has_value(); })) {
    fail_input(R"(kduel does not launch the kernels of a "suite", so it cannot explain them)");
  }
  session running(options, std::move(sweeps));
  if (!running.has_old_sides()) {
    fail_input(R"(explain needs something to compare with: "old" in the sweep, or --old REV)");
  }

  std::vector<planned_case>& cases = running.cases();
  std::set<std::string> seen;
  std::erase_if(cases, [&](const planned_case& planned) {
    const std::string digest = digest_of_case(planned.id);
    return !(wanted.case_digest.empty() || wanted.case_digest == digest) ||
           !seen.insert(fmt::format("{} {}", digest, planned.sweep_number)).second;
  });
  if (!wanted.side.empty()) { keep_side(cases, wanted.side); }
  if (cases.empty()) { return {}; }
  for (auto& planned : cases) {
    if (planned.depth == depth::timed && planned.needs_gpu() && running.can_trace()) {
      planned.id.timing = {planned.id.timing.cache, timer_mode::trace};
    }
  }
  return running.measure();
}

}  // namespace kduel::explain
