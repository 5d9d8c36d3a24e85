#include <kduel/run/planner.hpp>

#include <kduel/check/compare.hpp>
#include <kduel/sweep/npy.hpp>

#include <algorithm>
#include <set>

namespace kduel {

namespace {
constexpr double default_budget_s = 5;
constexpr double default_timeout_s = 30;
constexpr double profiler_timeout_s = 3600;  // a profiler replays each kernel many times
constexpr std::uint64_t default_seed = 1;

const workload_type* find_workload_in(const loaded_module& module, const std::string& name) {
  const auto found = std::ranges::find(module.workloads, name, &workload_type::name);
  return found == module.workloads.end() ? nullptr : &*found;
}

std::string shape_of(const case_outline& outlined, const std::string& name) {
  const auto found = std::ranges::find(outlined.buffers, name, &buffer_outline::name);
  return found == outlined.buffers.end() ? "absent" : "an " + found->shape;
}

/// Empty if the two declare the same buffers.
std::string buffer_difference(const case_outline& first, const case_outline& second) {
  for (const auto* outlined : {&first, &second}) {
    for (const auto& buffer : outlined->buffers) {
      if (shape_of(first, buffer.name) != shape_of(second, buffer.name)) { return buffer.name; }
    }
  }
  return {};
}

/// Empty unless the case sets an axis that the module would never see.
std::string ignored_axis(const workload_type& all, const workload_type& own, const named_values& axes) {
  for (const auto& axis : all.axes) {
    const bool is_default = axis.defaults.size() == 1 && axis.defaults.front() == *find_value(axes, axis.name);
    if (axis.kind != axis_kind::macro && !is_default &&
        std::ranges::count(own.axes, axis.name, &axis_type::name) == 0) {
      return axis.name;
    }
  }
  return {};
}

/// A variant that the new side still has in some case was not removed: where it is absent, it was skipped.
void demand_kept_variants(std::vector<planned_case>& cases) {
  std::set<std::string> kept;
  for (const auto& planned : cases) {
    for (const auto& side : planned.order.blank.sides) {
      if (side.role == side_role::new_side && side.status == side_status::ok) { kept.insert(side.variant); }
    }
  }
  for (auto& planned : cases) {
    for (auto& side : planned.order.blank.sides) {
      if (side.presence != presence::removed || !kept.contains(side.variant)) { continue; }
      side.presence.reset();
      side.message = "the new side declares it for other cases, but not for this one";
    }
  }
}

void settle_status(side_result& side, const case_outline& outlined, bool is_missing) {
  if (outlined.status != declaration::fine) {
    side.status = outlined.status == declaration::skipped ? side_status::skipped : side_status::error;
    side.message = without_absolute_paths(outlined.message);
  } else if (side.presence == presence::removed || is_missing) {
    side.status = side_status::skipped;
    side.message = is_missing ? "the workload does not declare it for this case" : "only the old side has it";
  }
}
}  // namespace

planner::planner(const matched_sweep& matched, const module_set& modules, worker_link& worker,
                 const case_options& options)
    : matched_(&matched), modules_(&modules), worker_(&worker), options_(&options), by_authority_(matched.sides()) {
  if (options.reference_from_new && matched.matchups.front().old_side) {
    std::swap(by_authority_[0], by_authority_[1]);
  }
  find_workload();
}

void planner::find_workload() {
  const sweep& swept = matched_->swept;
  workload_.name = swept.workload;
  for (const side_spec* side : by_authority_) {
    const loaded_module& module = modules_->of(*matched_, *side, matched_->macro_settings.front());
    strings names;
    for (const auto& one : module.workloads) { names.push_back(one.name); }
    if (workload_.name.empty() && names.size() > 1) {
      swept.where.refuse(fmt::format("{} registers several workloads, so \"workload\" must name one of: {}",
                                     module.name, join(names, ", ")));
    }
    if (workload_.name.empty()) { workload_.name = names.front(); }
    const workload_type* found = find_workload_in(module, workload_.name);
    if (found == nullptr) {
      swept.workload_where.refuse(module.name + ": " + unknown_name("workload", workload_.name, names));
    }
    for (const auto& axis : found->axes) {
      if (std::ranges::count(workload_.axes, axis.name, &axis_type::name) == 0) { workload_.axes.push_back(axis); }
    }
  }
  for (auto& macro : macro_types(swept)) {
    if (std::ranges::count(workload_.axes, macro.name, &axis_type::name) > 0) {
      swept.axes.find(macro.name)->where.refuse("the workload already has an axis of this name");
    }
    workload_.axes.push_back(std::move(macro));
  }
}

std::vector<planner::outlines> planner::outline(const std::vector<swept_case>& cases) const {
  std::map<const loaded_module*, std::vector<std::size_t>> numbers;
  for (std::size_t number = 0; number < cases.size(); ++number) {
    for (const side_spec* side : by_authority_) {
      auto& of_module = numbers[&modules_->of(*matched_, *side, cases[number].axes)];
      if (of_module.empty() || of_module.back() != number) { of_module.push_back(number); }
    }
  }
  std::vector<outlines> outlined(cases.size());
  for (const auto& [module, of_module] : numbers) {
    outline_request request{module->files, workload_.name, {}};
    for (const std::size_t number : of_module) { request.cases.push_back(cases[number].axes); }
    auto answers = worker_->outline(request, module->name);
    const workload_type* own = find_workload_in(*module, workload_.name);
    for (std::size_t i = 0; i < answers.size(); ++i) {
      if (const auto axis = own != nullptr ? ignored_axis(workload_, *own, request.cases[i]) : ""; !axis.empty()) {
        answers[i] = {declaration::refused,
                      fmt::format("{} has no axis \"{}\"; give that axis its one default", module->name, axis)};
      }
      outlined[of_module[i]][module] = std::move(answers[i]);
    }
  }
  return outlined;
}

const loaded_module& planner::choose_exam(const named_values& axes, const outlines& outlined) const {
  const loaded_module* exam = &modules_->of(*matched_, *by_authority_.front(), axes);
  for (const side_spec* side : by_authority_) {
    const loaded_module& module = modules_->of(*matched_, *side, axes);
    const case_outline& own = outlined.at(&module);
    const auto refuse = [&](const std::string& cause) {
      matched_->swept.where.refuse(fmt::format("{}: {}", case_id{workload_.name, axes}.title(), cause));
    };
    if (own.status == declaration::refused) { refuse(own.message); }
    if (own.status != declaration::fine) { continue; }
    // An old revision that failed must not hand the exam to the new one. One that skips the case has no exam to give.
    if (outlined.at(exam).status == declaration::skipped) { exam = &module; }
    if (outlined.at(exam).status != declaration::fine || exam == &module) { continue; }
    if (const auto name = buffer_difference(outlined.at(exam), own); !name.empty()) {
      refuse(fmt::format("the sides declare different buffers: \"{}\" is {} in {}, and {} in {}", name,
                         shape_of(outlined.at(exam), name), exam->name, shape_of(own, name), module.name));
    }
  }
  return *exam;
}

void planner::attach_inputs(const loaded_module& exam, const case_outline& outlined, case_order& order) const {
  const sweep& swept = matched_->swept;
  strings names;
  for (const auto& buffer : outlined.buffers) {
    if (!buffer.is_input) { continue; }
    names.push_back(buffer.name);
    const auto given = swept.inputs.find(buffer.name);
    if (given == swept.inputs.end()) {
      if (buffer.generated) { continue; }
      swept.where.refuse(
          fmt::format(R"(input "{}" has no generator, so "inputs" must name a .npy file for it)", buffer.name));
    }
    const auto& [path, where] = given->second;
    const fs::path file = fs::exists(exam.side.follow(path)) ? exam.side.follow(path) : path;
    const npy_header header = where.blame([&] { return read_npy_header(file); });
    if (describe_type(header.type) != buffer.type || header.count != buffer.count) {
      where.refuse(fmt::format("{} holds {} {}, but in {} \"{}\" is an {}", file.filename().string(), header.count,
                               describe_type(header.type), order.blank.id.title(), buffer.name, buffer.shape));
    }
    order.input_files[buffer.name] = file;
  }
  for (const auto& [name, given] : swept.inputs) {
    if (!contains(names, name)) { given.second.refuse(unknown_name("input", name, names)); }
  }
}

planned_case planner::plan_one(const swept_case& wanted, const outlines& outlined) const {
  const sweep& swept = matched_->swept;
  const double timeout_s = options_->depth == depth::profiled ? profiler_timeout_s : default_timeout_s;
  planned_case planned{.timeout_s = options_->timeout_s.value_or(swept.timeout_s.value_or(timeout_s)), .origin = this};
  case_order& order = planned.order;
  order.blank.id = {workload_.name, wanted.axes, wanted.settings.timing};
  order.blank.threshold = options_->threshold.value_or(wanted.settings.threshold.value_or(default_threshold));
  order.depth = options_->depth;
  order.budget_s = options_->budget_s.value_or(swept.budget_s.value_or(default_budget_s));
  order.seed = options_->seed.value_or(swept.seed.value_or(default_seed));

  const loaded_module& exam = choose_exam(wanted.axes, outlined);
  const case_outline& exam_outline = outlined.at(&exam);
  if (exam_outline.status == declaration::fine) { attach_inputs(exam, exam_outline, order); }
  std::vector<const loaded_module*> used{&exam};

  // A build that skips the case, or fails to describe it, still has to appear, under the names that the others use.
  const auto variants_of = [&](const side_spec& side) {
    const case_outline& own = outlined.at(&modules_->of(*matched_, side, wanted.axes));
    if (own.status == declaration::fine) { return own.variants; }
    const bool is_old =
        std::ranges::any_of(matched_->matchups, [&](const auto& m) { return m.old_side && &*m.old_side == &side; });
    if (is_old && own.status == declaration::skipped && exam_outline.status == declaration::fine) { return strings{}; }
    return side.variant.empty() && !exam_outline.variants.empty() ? exam_outline.variants : strings{side.variant};
  };
  for (auto& [side, spec, is_missing] : line_up(matched_->matchups, variants_of)) {
    const loaded_module* module = &modules_->of(*matched_, *spec, wanted.axes);
    const case_outline& own = outlined.at(module);
    settle_status(side, exam_outline.status == declaration::failed ? exam_outline : own, is_missing);
    planned.needs_gpu =
        planned.needs_gpu ||
        (side.status == side_status::ok && (exam_outline.device_exam || contains(own.device_variants, side.variant)));
    if (std::ranges::count(used, module) == 0) { used.push_back(module); }
    order.side_modules.push_back(std::ranges::find(used, module) - used.begin());
    order.blank.sides.push_back(std::move(side));
    planned.specs.push_back(spec);
  }
  for (const loaded_module* module : used) { order.modules.push_back(module->files); }
  return planned;
}

void planner::require_known_variants(const std::vector<outlines>& outlined,
                                     const std::vector<swept_case>& cases) const {
  for (const side_spec* side : by_authority_) {
    std::set<std::string> known;
    std::string module_name;
    for (std::size_t number = 0; number < cases.size() && !side->variant.empty() && !known.contains(side->variant);
         ++number) {
      const loaded_module& module = modules_->of(*matched_, *side, cases[number].axes);
      const strings& variants = outlined[number].at(&module).variants;
      known.insert(variants.begin(), variants.end());
      module_name = module.name;
    }
    if (!known.empty() && !known.contains(side->variant)) {
      side->where.refuse(module_name + ": " + unknown_name("variant", side->variant, {known.begin(), known.end()}));
    }
  }
}

std::vector<planned_case> planner::plan() const {
  const auto cases = expand(matched_->swept, workload_.axes, options_->chosen);
  const auto outlined = outline(cases);
  require_known_variants(outlined, cases);
  std::vector<planned_case> planned;
  planned.reserve(cases.size());
  for (std::size_t number = 0; number < cases.size(); ++number) {
    planned.push_back(plan_one(cases[number], outlined[number]));
  }
  demand_kept_variants(planned);
  return planned;
}

std::optional<planned_case> planner::plan_extra(const swept_case& wanted) const {
  try {
    return plan_one(wanted, outline({wanted}).front());
  } catch (const failure& problem) {
    if (problem.code() != exit_code::bad_input) { throw; }
    return std::nullopt;
  }
}

std::vector<build_difference> planner::differences() const {
  std::vector<build_difference> found;
  for (const auto& match : matched_->matchups) {
    if (!match.old_side || match.old_side->build == match.new_side.build) { continue; }
    const auto& before = modules_->of(*matched_, *match.old_side, matched_->macro_settings.front());
    const auto& after = modules_->of(*matched_, match.new_side, matched_->macro_settings.front());
    const bool revised = before.side.commit != after.side.commit || !before.side.commit.empty();
    const auto name = [&](const side_spec& side, const loaded_module& module, const char* role) {
      return !side.label.empty() ? side.label : (revised ? module.side.origin() : fmt::format("the {} build", role));
    };
    build_difference difference{name(*match.old_side, before, "old"), name(match.new_side, after, "new")};
    std::set<std::string> seen;
    for (const auto& macros : matched_->macro_settings) {
      for (auto& file : differences_between(modules_->of(*matched_, *match.old_side, macros),
                                            modules_->of(*matched_, match.new_side, macros))) {
        if (seen.insert(file).second) { difference.files.push_back(std::move(file)); }
      }
    }
    const auto is_same = [&](const build_difference& other) {
      return other.new_build == difference.new_build && other.files == difference.files;
    };
    if (std::ranges::none_of(found, is_same)) { found.push_back(std::move(difference)); }
  }
  return found;
}

}  // namespace kduel
