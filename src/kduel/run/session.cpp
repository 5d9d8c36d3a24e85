#include <kduel/run/session.hpp>

#include <kduel/base/console.hpp>
#include <kduel/base/digest.hpp>
#include <kduel/result/cliffs.hpp>
#include <kduel/run/build_cost.hpp>
#include <kduel/run/environment.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace kduel {

namespace {
constexpr std::size_t max_cliff_cases = 2000;

std::string digest_of_order(const case_order& order) {
  strings parts{order.blank.id.key(),
                fmt::format("{} {} {} {}", order.blank.threshold, order.seed, name_of(order.depth), order.exam_module)};
  for (const auto& side : order.blank.sides) { parts.insert(parts.end(), {side.label, side.variant, side.against}); }
  return digest_of(parts);
}

/// The sides of the first case that has any to run, for labelling builds as the timings are labelled.
std::vector<lined_up_side> sides_for_builds(const matched_sweep& matched, const std::vector<planned_case>& cases) {
  for (const auto& planned : cases) {
    std::vector<lined_up_side> sides(planned.specs.size());
    for (std::size_t i = 0; i < sides.size(); ++i) { sides[i] = {planned.order.blank.sides[i], planned.specs[i]}; }
    const auto is_compared = [](const lined_up_side& side) {
      return !side.blank.against.empty() && side.blank.status == side_status::ok;
    };
    if (std::ranges::any_of(sides, is_compared)) { return sides; }
  }
  return line_up_unloaded(matched);
}

/// Baselines know a side by its case and label, so two sweeps may not give one such name to different code.
void require_unambiguous(const planned_case& planned, std::map<std::string, std::string>& code_by_name) {
  const case_order& order = planned.order;
  for (std::size_t i = 0; i < order.blank.sides.size(); ++i) {
    const side_result& side = order.blank.sides[i];
    strings code{side.variant, order.modules[order.side_modules[i]].module};
    for (const auto& [name, file] : order.input_files) { code.push_back(file); }
    const std::string digest = digest_of(code);
    if (code_by_name.emplace(digest_of(strings{order.blank.id.key(), side.label}), digest).first->second != digest) {
      planned.specs[i]->where.refuse(
          fmt::format(R"(an earlier sweep has other code or inputs as {} in {}; give one side a "label")", side.label,
                      order.blank.id.title()));
    }
  }
}

/// Geometric where that is possible, since sizes are usually swept in powers of two.
std::int64_t between(std::int64_t low, std::int64_t high) {
  const long double middle =
      low > 0 ? std::sqrt(static_cast<long double>(low) * high) : (static_cast<long double>(low) + high) / 2;
  return std::clamp<std::int64_t>(std::llround(middle), low + 1, high - 1);
}
}  // namespace

session::session(session_options options)
    : options_(std::move(options)),
      sweeps_(match_sweeps(options_.sweeps, options_.revisions, options_.cases.chosen)),
      worker_(needs_cache(sweeps_) ? places_.cache().scratch() : fs::path()),
      supervisor_(worker_, options_.device),
      modules_(sweeps_, places_, worker_, [this] { return worker_.arch_of(options_.device); }) {
  for (const auto& matched : sweeps_) { planners_.emplace_back(matched, modules_, worker_, options_.cases); }
  require_known_axes();
  strings digests;
  std::map<std::string, std::string> code_by_name;
  for (const auto& one : planners_) {
    auto planned = one.plan();
    build_sides_.push_back(sides_for_builds(one.matched(), planned));
    for (auto& added : planned) {
      comparisons_ +=
          std::ranges::count_if(added.order.blank.sides, [](const auto& side) { return !side.against.empty(); });
      digests.push_back(digest_of_order(added.order));
      input_files_.insert(added.order.input_files.begin(), added.order.input_files.end());
      if (planners_.size() > 1) { require_unambiguous(added, code_by_name); }
      if (options_.shard.holds(digests.size() - 1)) {
        cases_.push_back(std::move(added));
      } else {
        elsewhere_.push_back(std::move(added.order.blank.id));
      }
    }
    if (digests.size() > max_cases) { fail_input("the sweeps have more than the limit of {} cases", max_cases); }
  }
  if (digests.empty() && !options_.cases.chosen.axes.empty()) { fail_input("no case has the values that -a asks for"); }
  plan_digest_ = digest_of(digests);
}

void session::require_known_axes() const {
  strings known;
  strings whole_numbered;
  for (const auto& one : planners_) {
    for (const auto& axis : one.workload().axes) {
      if (!contains(known, axis.name)) { known.push_back(axis.name); }
      if (axis.kind == axis_kind::integer) { whole_numbered.push_back(axis.name); }
    }
  }
  for (const auto& axis : options_.cases.chosen.axes) {
    if (!contains(known, axis.name)) { axis.where.refuse(unknown_name("axis", axis.name, known)); }
  }
  if (!options_.cliff_axis.empty() && !contains(whole_numbered, options_.cliff_axis)) {
    fail_input("--find-cliff: {}", unknown_name("integer axis", options_.cliff_axis, whole_numbered));
  }
}

bool session::has_old_sides() const {
  return std::ranges::all_of(sweeps_, [](const auto& one) { return one.matchups.front().old_side.has_value(); });
}

run_record session::identify() const {
  strings sweep_parts{plan_digest_, options_.cliff_axis};
  strings code_parts;
  for (const auto& module : modules_.all()) {
    sweep_parts.push_back(module.side.commit);
    code_parts.push_back(module.identity);
  }
  for (const auto& [name, file] : input_files_) { code_parts.insert(code_parts.end(), {name, digest_of_file(file)}); }
  for (const auto& one : sweeps_) {
    for (const auto& [figure, limit] : one.swept.limits) {
      sweep_parts.push_back(fmt::format("{} {} {}", name_of(figure), limit.fraction, limit.amount));
    }
  }
  return {unique_id(), digest_of(sweep_parts), digest_of(code_parts), options_.shard.index, options_.shard.count};
}

result session::start() {
  result started{.complete = false, .activity = options_.activity, .depth = options_.cases.depth};
  started.command = describe_command(options_.arguments);
  started.environment = describe_environment(sweeps_.front(), places_);
  started.environment.compiler = modules_.all().back().compiler;
  if (std::ranges::any_of(cases_, &planned_case::needs_gpu)) {
    if (const auto* card = supervisor_.card()) {
      started.environment.gpu = card->name;
      started.environment.driver = worker_.devices().driver;
    } else if (std::ranges::all_of(cases_, &planned_case::needs_gpu)) {
      fail_unmeasured("no GPU: {}. This sweep needs one; `kduel build` and host workloads do not",
                      worker_.devices().why_none);
    }
  }
  started.runs = {identify()};
  started.notices = places_.notices();
  for (const auto& one : planners_) {
    const auto& [old_side, new_side] = one.matched().matchups.front();
    if (!options_.revisions.old_revision.empty() && !old_side->variant.empty() && !new_side.variant.empty() &&
        old_side->variant != new_side.variant) {
      started.notices.push_back(
          fmt::format(R"(the sweep names "{0}" as old, so {1} is held against the old revision's {0}; )"
                      R"(leave out "old" to hold it against its own former self)",
                      old_side->variant, new_side.variant));
    }
    for (const auto& axis : one.workload().axes) {
      if (!axis.defaults.empty()) {
        set_value(started.axis_defaults[one.workload().name], axis.name, axis.defaults.front());
      }
      if (const auto* chosen = options_.cases.chosen.find(axis.name)) {
        for (const auto& [given, where] : chosen->values) {
          started.selection[axis.name].push_back(axis.accept(given));
        }
      }
    }
    std::ranges::move(one.differences(), std::back_inserter(started.differences));
  }
  return started;
}

void session::measure_builds(result& into) {
  if (options_.shard.index != 1 || options_.cases.depth != depth::timed) { return; }
  std::vector<costed_unit> units;
  for (std::size_t i = 0; i < sweeps_.size(); ++i) {
    if (!options_.build_cost && sweeps_[i].swept.limits.empty()) { continue; }
    std::ranges::move(costed_units(sweeps_[i], build_sides_[i], planners_[i].workload().name, places_),
                      std::back_inserter(units));
  }
  if (!units.empty()) {
    into.builds = kduel::measure_builds(units, {[this] { return worker_.arch_of(options_.device); }}, places_.cache(),
                                        into.notices);
  }
}

void session::advise(const planned_case& planned, case_result& measured) const {
  for (auto& side : measured.sides) {
    if (!side.paired || side.paired->verdict != verdict::undecided || !side.paired->advice.empty()) { continue; }
    strings words{std::string(name_of(options_.activity)), planned.origin->matched().path};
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
    add("--budget", fmt::format("{:g}", 6 * planned.order.budget_s));
    side.paired->advice = describe_command(words);
  }
}

void session::measure_from(std::size_t first, journal& kept, result& into) {
  for (std::size_t number = first; number < cases_.size(); ++number) {
    planned_case& planned = cases_[number];
    planned.order.comparisons = std::max<std::size_t>(comparisons_, 1);
    if (const case_result* earlier = kept.earlier(number, planned.order.blank.id)) {
      into.cases.push_back(*earlier);
      continue;
    }
    show_progress(number, cases_.size(), planned.order.blank.id.title());
    case_result measured = supervisor_.measure(planned);
    advise(planned, measured);
    kept.record(number, measured);
    into.cases.push_back(std::move(measured));
  }
}

void session::close_in_on_cliffs(journal& kept, result& into) {
  const std::string& axis = options_.cliff_axis;
  std::set<std::string> tried;
  for (std::size_t first = 0; first < cases_.size() && tried.size() < max_cliff_cases;) {
    first = cases_.size();
    for (const auto& jump : find_cliffs(into.cases)) {
      const case_result& low = into.cases[jump.before];
      const auto* from = std::get_if<std::int64_t>(find_value(low.id.axes, jump.axis));
      const auto* to = std::get_if<std::int64_t>(find_value(into.cases[jump.after].id.axes, jump.axis));
      if (jump.axis != axis || jump.exact || from == nullptr || to == nullptr) { continue; }
      case_id middle = low.id;
      set_value(middle.axes, axis, between(*from, *to));
      if (!tried.insert(middle.key()).second) { continue; }
      auto extra = cases_[jump.before].origin->plan_extra({middle.axes, {middle.timing, low.threshold}});
      if (extra) { cases_.push_back(std::move(*extra)); }
    }
    measure_from(first, kept, into);
  }
}

void session::confirm_slower(journal& kept, result& into) {
  // All in one fresh worker, after the rest: starting one takes far longer than a short case does.
  if (std::ranges::any_of(into.cases, supervisor::needs_confirming)) { worker_.retire(); }
  for (std::size_t number = 0; number < cases_.size(); ++number) {
    case_result& one = into.cases[number];
    if (!supervisor::needs_confirming(one)) { continue; }
    show_progress(number, cases_.size(), "confirming " + one.id.title());
    one = supervisor_.confirm(cases_[number], one);
    advise(cases_[number], one);
    kept.record(number, one);
  }
}

void session::measure_cases(journal& kept, result& into) {
  measure_from(0, kept, into);
  if (!options_.cliff_axis.empty()) { close_in_on_cliffs(kept, into); }
  confirm_slower(kept, into);
  worker_.retire();
  end_progress();
  if (!supervisor_.driver().empty()) {
    into.environment.driver = fmt::format("{} ({})", supervisor_.driver(), into.environment.driver);
  }
  std::ranges::move(supervisor_.notices(), std::back_inserter(into.notices));
  into.complete = true;
}

}  // namespace kduel
