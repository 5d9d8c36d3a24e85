#include <kduel/drive/session.hpp>

#include <kduel/base/console.hpp>
#include <kduel/base/digest.hpp>
#include <kduel/drive/build_cost.hpp>
#include <kduel/drive/cliff_search.hpp>
#include <kduel/drive/confirm.hpp>
#include <kduel/drive/environment.hpp>
#include <kduel/drive/planned_axes.hpp>
#include <kduel/drive/sweeps.hpp>
#include <kduel/result/match.hpp>
#include <kduel/result/timers.hpp>

#include <algorithm>

namespace kduel {

namespace {
/// The sides of the first case that has any to run, for labelling builds as the timings are labelled.
std::vector<planned_side> sides_for_builds(const matched_sweep& matched, const std::vector<planned_case>& cases) {
  const auto is_compared = [](const planned_side& side) {
    return !side.against.empty() && side.status == side_status::ok;
  };
  const auto found =
      std::ranges::find_if(cases, [&](const auto& one) { return std::ranges::any_of(one.sides, is_compared); });
  return found != cases.end() ? found->sides : line_up_unloaded(matched);
}
}  // namespace

std::vector<matched_sweep> sweeps_of(const session_options& options) {
  auto sweeps = match_sweeps(options.sweeps, options.revisions, options.cases.chosen);
  for (auto& one : sweeps) {
    one.matchups.front().new_side.meets_first = options.activity == activity::run && is_source_file(one.path);
  }
  return sweeps;
}

session::session(session_options options, std::vector<matched_sweep> sweeps)
    : options_(std::move(options)),
      sweeps_(std::move(sweeps)),
      bed_(options_.device, options_.cases.depth),
      modules_(sweeps_, places_, bed_.players(), options_.device, !options_.dry_run) {
  for (const auto& matched : sweeps_) { planners_.emplace_back(matched, modules_, options_.cases); }
  require_known_axes(planners_, options_.cases.chosen, options_.cliff_axis);
  std::vector<planned_case> cases;
  for (const auto& one : planners_) {
    auto planned = one.plan();
    for (auto& added : planned) { added.sweep_number = build_sides_.size(); }
    build_sides_.push_back(sides_for_builds(one.matched(), planned));
    std::ranges::move(planned, std::back_inserter(cases));
    if (cases.size() > max_cases) { fail_input("the sweeps have more than the limit of {} cases", max_cases); }
  }
  if (cases.empty() && !options_.cases.chosen.axes.empty()) { fail_input("no case has the values that -a asks for"); }
  if (options_.cases.depth == depth::timed && !options_.dry_run) { choose_timers(cases); }
  if (!options_.only_cases.empty()) {
    std::erase_if(cases, [&](const auto& one) { return !contains(options_.only_cases, portable_key(one.id)); });
  }
  name_failed_builds(cases);
  plan_ = make_plan(std::move(cases), options_.shard);
}

void session::name_failed_builds(const std::vector<planned_case>& cases) const {
  const strings faults = modules_.faults();
  const auto can_run = [](const planned_side& side) {
    return side.role == side_role::new_side && side.status == side_status::ok;
  };
  if (!faults.empty() &&
      std::ranges::none_of(cases, [&](const auto& one) { return std::ranges::any_of(one.sides, can_run); })) {
    fail_unmeasured("{}", join(faults, "\n"));
  }
  for (const auto& fault : faults) { tell(fault); }
}

void session::require_built() const {
  for (const auto& planned : plan_.cases) {
    for (const auto& side : planned.sides) {
      if (side.code && !side.code->fault.empty()) { fail_unmeasured("{}: {}", planned.id.title(), side.code->fault); }
    }
  }
}

void session::choose_timers(std::vector<planned_case>& cases) {
  const stored_timers stored =
      options_.baseline != nullptr ? stored_timers(*options_.baseline, axis_defaults_of(planners_)) : stored_timers({});
  std::vector<case_id> ids;
  for (auto& planned : cases) {
    bed_.choose_timer(planned, stored.timer_of(planned.id));
    if (options_.baseline != nullptr) { ids.push_back(planned.id); }
  }
  stored.require_same(ids);
}

bool session::has_old_sides() const {
  return std::ranges::all_of(sweeps_, [](const auto& one) {
    const auto& [old_side, new_side] = one.matchups.front();
    return old_side || new_side.meets_first;
  });
}

std::string session::code_of(const std::string& commit) const {
  strings digests;
  for (const auto& module : modules_.all()) {
    if (module.built.side.commit == commit) { digests.push_back(module.built.code_digest); }
  }
  return digests.empty() || contains(digests, "") ? "" : digest_of(digests);
}

run_record session::identify() const {
  strings sweep_parts{plan_.digest, options_.cliff_axis};
  strings code_parts;
  for (const auto& module : modules_.all()) {
    sweep_parts.push_back(module.built.side.commit);
    code_parts.push_back(module.built.identity);
  }
  for (const auto& [name, files] : plan_.input_files) {
    for (const auto& file : files) { code_parts.insert(code_parts.end(), {name, digest_of_file(file)}); }
  }
  for (const auto& one : sweeps_) {
    for (const auto& [figure, limit] : one.swept.limits) {
      sweep_parts.push_back(fmt::format("{} {} {}", name_of(figure), limit.fraction, limit.amount));
    }
  }
  return {unique_id(), digest_of(sweep_parts), digest_of(code_parts), options_.shard.index, options_.shard.count};
}

strings session::notices() const {
  strings all = places_.notices();
  for (const auto& one : sweeps_) {
    if (!one.former_fault.empty()) { all.push_back("the working tree's sweep stood in, since " + one.former_fault); }
    const auto& [old_side, new_side] = one.matchups.front();
    if (!options_.revisions.old_revision.empty() && !old_side->variant.empty() && !new_side.variant.empty() &&
        old_side->variant != new_side.variant) {
      all.push_back(fmt::format(R"(the sweep names "{0}" as old, so {1} is held against the old revision's {0}; )"
                                R"(leave out "old" to hold it against its own former self)",
                                old_side->variant, new_side.variant));
    }
  }
  std::ranges::copy(bed_.notices(), std::back_inserter(all));
  return all;
}

result session::start() {
  result started{.complete = false, .activity = options_.activity, .depth = options_.cases.depth};
  started.command = describe_command(options_.arguments);
  started.environment = describe_environment(sweeps_.front(), places_);
  for (const auto& module : modules_.all()) {
    if (module.built.fault.empty()) { started.environment.compiler = module.built.compiler; }
  }
  started.notices = notices();
  if (std::ranges::any_of(plan_.cases, &planned_case::needs_gpu)) {
    bed_.describe_gpu(started.environment, std::ranges::all_of(plan_.cases, &planned_case::needs_gpu));
  }
  started.runs = {identify()};
  started.axis_defaults = axis_defaults_of(planners_);
  started.selection = selection_of(planners_, options_.cases.chosen);
  for (const auto& one : planners_) {
    std::ranges::move(modules_.differences(one.matched()), std::back_inserter(started.differences));
  }
  return started;
}

void session::measure_builds(result& into) {
  if (options_.shard.index != 1 || options_.cases.depth != depth::timed) { return; }
  std::vector<costed_unit> units;
  for (std::size_t i = 0; i < sweeps_.size(); ++i) {
    if (!options_.build_cost && sweeps_[i].swept.limits.empty()) { continue; }
    matched_sweep built = sweeps_[i];
    std::erase_if(built.macro_settings, [&](const named_values& macros) {
      return std::ranges::any_of(
          built.sides(), [&](const side_spec* side) { return !modules_.code_of(built, *side, macros)->fault.empty(); });
    });
    std::ranges::move(costed_units(built, build_sides_[i], planners_[i].workload().name, places_),
                      std::back_inserter(units));
  }
  if (!units.empty()) {
    into.builds = kduel::measure_builds(units, {[this] { return bed_.players().arch_of(options_.device); }},
                                        places_.cache(), into.notices);
  }
}

void session::advise(const planned_case& planned, case_result& measured) const {
  for (auto& side : measured.sides) {
    if (!side.paired || side.paired->verdict != verdict::undecided || !side.paired->advice.empty()) { continue; }
    strings words{std::string(name_of(options_.activity)), sweeps_[planned.sweep_number].path};
    const auto add = [&](const char* option, const std::string& given) {
      if (!given.empty()) { words.insert(words.end(), {option, given}); }
    };
    add("--old", options_.revisions.old_revision);
    add("--new", options_.revisions.new_revision);
    add("--reference", options_.cases.reference_from_new ? "new" : "");
    add("--threshold", options_.cases.threshold ? fmt::format("{:g}%", 100 * measured.threshold) : "");
    for (const auto& [name, given] : measured.id.axes) {
      if (to_string(given).find(',') == std::string::npos) { add("-a", name + "=" + to_string(given)); }
    }
    add("--budget", fmt::format("{:g}", 6 * planned.budget_s));
    side.paired->advice = describe_command(words);
  }
}

void session::measure_new_cases(journal& kept, result& into) {
  for (std::size_t number = into.cases.size(); number < plan_.cases.size(); ++number) {
    const planned_case& planned = plan_.cases[number];
    if (const case_result* earlier = kept.earlier(number, planned.id)) {
      into.cases.push_back(*earlier);
      continue;
    }
    show_progress(number, plan_.cases.size(), planned.id.title());
    case_result measured = bed_.supervisor().measure(planned, plan_.comparisons);
    advise(planned, measured);
    kept.record(number, measured);
    into.cases.push_back(std::move(measured));
  }
}

void session::confirm_failures(journal& kept, result& into) {
  const auto is_beyond_doubt = [](const case_result& one) {
    return std::ranges::any_of(one.sides, [](const side_result& side) {
      return side.paired && side.paired->verdict == verdict::slower && side.paired->speedup < 0.8;
    });
  };
  if (options_.wants_only_the_worst && std::ranges::any_of(into.cases, is_beyond_doubt)) { return; }
  // All with one fresh set of players, after the rest: starting them takes far longer than a short case does.
  if (std::ranges::any_of(into.cases, needs_confirming)) { bed_.players().retire(); }
  for (std::size_t number = 0; number < plan_.cases.size(); ++number) {
    case_result& one = into.cases[number];
    if (!needs_confirming(one)) { continue; }
    show_progress(number, plan_.cases.size(), "confirming " + one.id.title());
    one = confirm(bed_.supervisor(), plan_.cases[number], plan_.comparisons, one);
    advise(plan_.cases[number], one);
    kept.record(number, one);
  }
}

result session::measure() {
  result measured = start();
  journal unkept({}, false, measured);
  measure_cases(unkept, measured);
  return measured;
}

void session::measure_cases(journal& kept, result& into) {
  cliff_search cliffs(options_.cliff_axis);
  while (into.cases.size() < plan_.cases.size()) {
    measure_new_cases(kept, into);
    for (const auto& [id, below] : cliffs.next(into.cases)) {
      const std::size_t sweep_number = plan_.cases[below].sweep_number;
      if (auto extra = planners_[sweep_number].plan_extra({id.axes, {id.timing, plan_.cases[below].threshold}})) {
        plan_.cases.emplace_back(std::move(*extra)).sweep_number = sweep_number;
      }
    }
  }
  confirm_failures(kept, into);
  bed_.finish(into);
  std::vector<case_result> planned(plan_.cases.size());
  std::ranges::transform(plan_.cases, planned.begin(), &planned_case::blank);
  hold_to_plan(into, planned);
}

}  // namespace kduel
