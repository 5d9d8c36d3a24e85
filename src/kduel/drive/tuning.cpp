#include <kduel/drive/tuning.hpp>

#include <kduel/base/console.hpp>
#include <kduel/base/digest.hpp>
#include <kduel/drive/builds_ahead.hpp>
#include <kduel/drive/contest.hpp>
#include <kduel/drive/environment.hpp>
#include <kduel/drive/planned_axes.hpp>
#include <kduel/drive/test_bed.hpp>
#include <kduel/judge/tuning.hpp>

namespace kduel {

namespace {
class tuner {
 public:
  tuner(const session_options& options, const matched_sweep& matched)
      : options_(&options),
        matched_(&matched),
        bed_(options.device, depth::timed),
        builds_(matched, places_, bed_.players(), options.device),
        planner_(matched, builds_, options.cases) {}

  result run() && {
    if (!planner_.knows_axes()) {
      fail_unmeasured("{}", builds_.modules_for(matched_->macro_settings.front()).faults().front());
    }
    start();
    const auto cases = expand(matched_->swept, planner_.workload().axes, options_->cases.chosen);
    if (cases.empty()) { fail_input("the sweep has no case to tune"); }
    found_.selection = selection_of({&planner_, 1}, options_->cases.chosen);
    found_.cases.resize(cases.size());
    std::map<std::string, std::vector<std::size_t>> by_macros;
    for (std::size_t number = 0; number < cases.size(); ++number) {
      by_macros[identity_of(macros_of(matched_->swept, cases[number].axes))].push_back(number);
      field_of(cases[number]);
    }
    std::size_t entered = 0;
    for (const auto& macros : matched_->macro_settings) {
      for (const std::size_t number : by_macros[identity_of(macros)]) { enter(cases[number], found_.cases[number]); }
      entered += by_macros[identity_of(macros)].size();
      for (auto& one : fields_) { run_heats(one, false, entered); }
    }
    if (refusals_.size() == cases.size()) { fail_input("{}", refusals_.front()); }
    builds_.stop();
    for (auto& one : fields_) { run_heats(one, true, entered); }
    bed_.players().retire();
    for (auto& one : fields_) {
      while (one.candidates.call_final()) { run_heats(one, true, entered); }
      found_.best.push_back(one.candidates.conclude());
    }
    finish(cases);
    return std::move(found_);
  }

 private:
  struct field {
    std::string title;
    contest candidates;
    std::optional<std::pair<std::string, case_outline>> first_buffers;  // and whose they are
  };

  void start() {
    require_known_axes({&planner_, 1}, options_->cases.chosen, "");
    strings known;
    for (const auto& axis : planner_.workload().axes) { known.push_back(axis.name); }
    for (const auto& [name, where] : matched_->swept.tuned) {
      if (!contains(known, name)) { where.refuse(unknown_name("axis", name, known)); }
      found_.tuned_axes.push_back(name);
    }
    found_.command = describe_command(options_->arguments);
    found_.environment = describe_environment(*matched_, places_);
    found_.axis_defaults = axis_defaults_of({&planner_, 1});
  }

  [[nodiscard]] case_id id_of(const swept_case& one) const {
    return {planner_.workload().name, one.axes, one.settings.timing};
  }

  field& field_of(const swept_case& one) {
    const case_id rest = without_axes(id_of(one), found_.tuned_axes);
    const auto [found, is_new] = positions_.try_emplace(rest.key(), fields_.size());
    if (is_new) { fields_.push_back({rest.title(), {rest, options_->cases.threshold_for(one.settings)}}); }
    return fields_[found->second];
  }

  /// A candidate that the workload refuses is dropped like any other that cannot run.
  planned_case plan(const swept_case& one) {
    try {
      return planner_.plan_case(one);
    } catch (const failure& problem) {
      if (problem.code() == exit_code::bad_input) { refusals_.emplace_back(problem.what()); }
      const side_spec& side = matched_->matchups.front().new_side;
      const std::string& label = side.label.empty() ? side.variant : side.label;
      const std::string title = case_id{planner_.workload().name, one.axes}.title() + ": ";
      std::string cause = problem.what();
      if (const std::size_t at = cause.find(title); at != std::string::npos) { cause.erase(0, at + title.size()); }
      return {.id = id_of(one),
              .sides = {{{.label = label.empty() ? "new" : label, .status = side_status::error, .message = cause}}}};
    }
  }

  void enter(const swept_case& one, case_result& record) {
    planned_case planned = plan(one);
    field& own = field_of(one);
    if (std::ranges::count(planned.sides, side_status::ok, &side_result::status) > 0) {
      require_same_buffers(planned, own);
      for (const auto& module : builds_.modules_for(one.axes).all()) {
        if (module.built.fault.empty()) { found_.environment.compiler = module.built.compiler; }
        identities_.push_back(module.built.identity);
      }
    }
    if (planned.needs_gpu() && found_.environment.gpu.empty()) {
      bed_.describe_gpu(found_.environment, true);
      bed_.supervisor().take_turn();
    }
    bed_.choose_timer(planned, std::nullopt);
    own.candidates.enter(planned, record);
  }

  void require_same_buffers(const planned_case& planned, field& own) {
    const case_outline outlined = builds_.outline(*planned.keeper, planned.id.workload, {planned.id.axes}).front();
    for (const auto& [name, where] : matched_->swept.tuned) {
      if (contains(outlined.input_axes, name)) {
        where.refuse(
            "candidates share their inputs, so `inputs` must not take this axis; let the variant take it, as a "
            "keyword-only parameter");
      }
    }
    if (!own.first_buffers) { own.first_buffers.emplace(planned.id.title(), outlined); }
    const auto& [first_title, first] = *own.first_buffers;
    if (const auto difference = buffer_difference(first_title, first, planned.id.title(), outlined);
        !difference.empty()) {
      matched_->swept.tuned.front().second.refuse(
          "candidates share their inputs and outputs, so a tuned axis must not change those: " + difference);
    }
  }

  /// Until the last builds are in, only full heats are worth their players' start.
  void run_heats(field& own, bool all_are_in, std::size_t entered) {
    constexpr std::size_t least_seats = 3;  // the leader, a rival, and a side that gives the answer
    const std::size_t seats = bed_.players().most_sides = std::max(bed_.players().most_sides, least_seats);
    if (own.candidates.waiting() == 0) { return; }
    show_progress(entered - 1, found_.cases.size(), own.title);
    own.candidates.run_heats(bed_.supervisor(), seats, all_are_in ? 1 : seats - 1);
  }

  void finish(const std::vector<swept_case>& cases) {
    strings keys;
    for (std::size_t number = 0; number < cases.size(); ++number) {
      // One that never ran belongs with the others, whatever timer those had.
      case_id& id = found_.cases[number].id;
      id.timing = found_.best[&field_of(cases[number]) - fields_.data()].id.timing;
      keys.push_back(id.key());
    }
    found_.runs = {{unique_id(), digest_of(keys), digest_of(identities_)}};
    found_.notices = places_.notices();
    std::ranges::copy(bed_.notices(), std::back_inserter(found_.notices));
    bed_.finish(found_);
  }

  const session_options* options_;
  const matched_sweep* matched_;
  locator places_;
  test_bed bed_;
  builds_ahead builds_;
  planner planner_;
  std::vector<field> fields_;
  std::map<std::string, std::size_t> positions_;
  strings refusals_;
  strings identities_;
  result found_{.activity = activity::tune};
};
}  // namespace

result tune(const session_options& options, const matched_sweep& matched) {
  if (matched.swept.suite) { matched.swept.where.refuse(R"(a "suite" is taken only by run and gate)"); }
  if (matched.swept.tuned.empty()) {
    matched.swept.where.refuse(R"(name the axes to choose, as in "tune": ["TILE", "STAGES"])");
  }
  return tuner(options, matched).run();
}

}  // namespace kduel
