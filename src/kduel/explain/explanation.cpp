#include <kduel/explain/explanation.hpp>

#include <kduel/base/parallel.hpp>
#include <kduel/explain/causes.hpp>
#include <kduel/explain/movements.hpp>
#include <kduel/explain/wording.hpp>
#include <kduel/protocol/messages.hpp>
#include <kduel/report/kernel_names.hpp>
#include <kduel/result/match.hpp>
#include <kduel/result/select.hpp>

#include <cmath>

namespace kduel::explain {

namespace {
using namespace report;

/// Both sides have it, and each launch of it changed, rather than only the number of launches.
bool needs_counters(const share& one) {
  if (!one.work || !one.work->before || !one.work->after || one.work->after->kind != work_kind::kernel) {
    return false;
  }
  const auto launches = static_cast<double>(one.work->after->count) / static_cast<double>(one.work->before->count);
  return (one.new_s / launches - one.old_s) / one.growth_s() > 0.3;
}

/// The longest launch of that kernel in that shape.
template <class Profile>
auto* launch_of(Profile& taken, const launched_work& kernel, std::string_view side) {
  const std::string range = protocol::range_of_side(std::string(side));
  decltype(taken.launches.data()) found = nullptr;
  for (auto& one : taken.launches) {
    const bool is_it = one.name == kernel.name && one.grid == kernel.grid && one.block == kernel.block;
    if (is_it && one.ranges.find(range) != std::string::npos && (found == nullptr || one.cycles > found->cycles)) {
      found = &one;
    }
  }
  return found;
}

/// Those facts of `kduel build` that differ.
void add_code_rows(section& table, const kernel_facts& before, const kernel_facts& after) {
  if (before.instructions == 0 || after.instructions == 0) { return; }
  std::map<std::string, std::pair<std::int64_t, std::int64_t>> counts{
      {"instructions", {before.instructions, after.instructions}}};
  for (const auto& [opcode, uses] : before.opcodes) { counts[opcode].first = uses; }
  for (const auto& [opcode, uses] : after.opcodes) { counts[opcode].second = uses; }
  for (const auto& [name, uses] : counts) {
    if (uses.first == uses.second) { continue; }
    table.rows.push_back({{{"machine code: " + name}, {std::to_string(uses.first)}, {std::to_string(uses.second)}}});
  }
}

class explainer {
 public:
  explainer(const row& compared, const profile& taken)
      : row_(compared), taken_(taken), parts_(breakdown_of(compared)), is_loss_(parts_.growth_s > 0) {}

  document run() && {
    const std::string title = case_titles(*row_.whole).heading(row_.owner->id);
    if (!parts_.shares.empty()) { whole_.timings.push_back(breakdown_section(parts_, title + ": " + row_.pairing())); }
    for (const std::size_t at : parts_.culprits) {
      const share& one = parts_.shares[at];
      needs_counters(one) ? explain_by_counters(one) : explain_by_trace(one);
    }
    if (!taken_.why_none.empty()) { say("No counters were read: " + taken_.why_none + ".", tone::doubtful); }
    if (!taken_.file.empty()) { say("For a closer look: " + shell_words({"ncu-ui", taken_.file}), tone::quiet); }
    if (!lines_.empty()) { whole_.overall.push_back({.title = "Why", .lines = lines_}); }
    whole_.verdict = {fmt::format("{}: {}", title, conclusion()), row_.tone()};
    return std::move(whole_);
  }

 private:
  void say(std::string text, tone stress = tone::normal) { lines_.push_back({std::move(text), stress}); }

  [[nodiscard]] std::string slower_side() const { return std::string(is_loss_ ? row_.side->label : row_.against()); }

  void conclude(const std::string& words) {
    if (first_cause_.empty()) { first_cause_ = words; }
  }

  [[nodiscard]] bool replaces_a_kernel(const share& lone) const {
    return std::ranges::any_of(parts_.shares, [&](const share& other) {
      return other.work && other.work->latest().kind == work_kind::kernel &&
             !(lone.work->after ? other.work->after : other.work->before);
    });
  }

  /// What the trace shows is measured, and needs no rule.
  void explain_by_trace(const share& one) {
    std::string name = one.new_s < 0 || one.old_s < 0 ? "less overlap" : "gaps between its kernels";
    if (one.work) {
      const bool is_matched = one.work->before && one.work->after;
      const work_kind kind = one.work->latest().kind;
      if (!is_matched) {
        name = kind == work_kind::kernel && replaces_a_kernel(one) ? "a different set of kernels"
                                                                   : fmt::format("an extra {}", name_of(kind));
      } else if (one.work->before->count != one.work->after->count) {
        name = kind == work_kind::kernel ? "more launches" : fmt::format("an extra {}", name_of(kind));
      } else {
        name = fmt::format("a {} {}", one.work->before->bytes != one.work->after->bytes ? "larger" : "slower",
                           name_of(kind));
      }
    } else if (one.name == idle_name && (row_.compared->from_call || row_.side->from_call)) {
      name = "a wait for the host";
    }
    say(fmt::format("Measured: {} loses {} to {}{}.", slower_side(), time_text(std::abs(one.growth_s())), name,
                    one.work              ? " (" + one.name + ")"
                    : one.changes.empty() ? ""
                                          : " (" + one.changes.front() + ")"),
        tone::bad);
    conclude("Cause: " + name);
  }

  void explain_by_counters(const share& one) {
    const counters* before = launch_of(taken_, *one.work->before, row_.against());
    const counters* after = launch_of(taken_, *one.work->after, row_.side->label);
    if (before == nullptr || after == nullptr) {
      if (!taken_.launches.empty()) {
        say(fmt::format("ncu did not see {} launched as it was timed, so it has no counters.", one.name),
            tone::doubtful);
      }
      return;
    }
    section table{"What moved in " + one.name, {{"counter", column_kind::key}, {"old"}, {"new"}}};
    table.rows.push_back(
        {{{"time under ncu"}, {time_text(before->nanoseconds * 1e-9)}, {time_text(after->nanoseconds * 1e-9)}}});
    for (const auto& moved : movements_of(*before, *after)) {
      table.rows.push_back({{{moved.counter}, {moved.old_text}, {moved.new_text}}});
    }
    add_code_rows(table, before->code, after->code);
    whole_.findings.push_back(std::move(table));

    const double each_s = one.growth_s() / static_cast<double>(one.work->after->count);
    if (!((after->nanoseconds - before->nanoseconds) * 1e-9 / each_s > 0.3)) {
      return say(fmt::format("Run alone under ncu, {} does not differ, so look at what runs before it or beside it.",
                             one.name));
    }
    const auto causes = is_loss_ ? likely_causes(*before, *after) : likely_causes(*after, *before);
    if (causes.empty()) { say(fmt::format("None of kduel's rules fits {}. The table shows what moved.", one.name)); }
    for (const auto& found : causes) {
      say(fmt::format("{0}: {3}, in {2}'s {1}. {4}", &found == causes.data() ? "Likely cause" : "Also likely",
                      is_loss_ ? one.name : function_name(one.work->before->name), slower_side(), found.name,
                      found.evidence),
          tone::bad);
      conclude("Likely cause: " + found.name);
    }
  }

  [[nodiscard]] std::string conclusion() const {
    const verdict found = row_.compared->verdict;
    if (found != verdict::slower && found != verdict::faster) {
      return fmt::format("{} is \"{}\", so there is no difference to explain", row_.pairing(), name_of(found));
    }
    const std::string pace =
        fmt::format("{} is {}", row_.side->label, pace_against(row_.compared->speedup, row_.against()));
    if (parts_.shares.empty()) { return pace + ". Without a trace of both sides on a GPU, kduel cannot say where"; }
    if (parts_.culprits.empty()) { return pace + ", and no single part accounts for that"; }
    strings names;
    for (const std::size_t at : parts_.culprits) { names.push_back(parts_.shares[at].name); }
    const std::string whose = is_loss_ || first_cause_.empty() ? "" : fmt::format(" in {}", slower_side());
    return fmt::format("{}, in {}{}{}", pace, join(names, " and "), first_cause_.empty() ? "" : ". " + first_cause_,
                       whose);
  }

  const row& row_;
  const profile& taken_;
  breakdown parts_;
  bool is_loss_;
  document whole_;
  std::vector<phrase> lines_;
  std::string first_cause_;
};
}  // namespace

std::optional<row> worst_row(const result& whole, std::string_view side, const selection& chosen) {
  const auto interest = [](const row& one) {
    const comparison& compared = *one.compared;
    const bool is_gain = compared.verdict == verdict::faster;
    return std::tuple(compared.verdict == verdict::slower, is_gain, !one.is_stored(),
                      is_gain ? compared.speedup : -compared.speedup);
  };
  std::optional<row> worst;
  for (const auto& owner : whole.cases) {
    if (!is_selected(owner.id, chosen)) { continue; }
    for (const row& one : rows_of(whole, owner)) {
      const bool is_wanted = side.empty() || name_of_side(one.side->label) == name_of_side(side);
      if (is_wanted && one.compared != nullptr && (!worst || interest(one) > interest(*worst))) { worst = one; }
    }
  }
  return worst;
}

strings functions_to_profile(const row& compared) {
  const breakdown parts = breakdown_of(compared);
  std::set<std::string> names;
  for (const std::size_t at : parts.culprits) {
    const share& one = parts.shares[at];
    if (needs_counters(one)) {
      names.insert({function_name(one.work->before->name), function_name(one.work->after->name)});
    }
  }
  return {names.begin(), names.end()};
}

void add_machine_code(profile& taken, const row& compared) {
  const breakdown parts = breakdown_of(compared);
  std::vector<counters*> shown;
  for (const std::size_t at : parts.culprits) {
    const share& one = parts.shares[at];
    if (!needs_counters(one)) { continue; }
    shown.push_back(launch_of(taken, *one.work->before, compared.against()));
    shown.push_back(launch_of(taken, *one.work->after, compared.side->label));
  }
  std::erase(shown, nullptr);
  for_each_in_parallel(shown.size(), usable_cores(),
                       [&](std::size_t at) { shown[at]->code = machine_code_of(taken, *shown[at]); });
}

document explanation_of(const row& compared, const profile& taken) { return explainer(compared, taken).run(); }

}  // namespace kduel::explain
