#include <kduel/plan/planner.hpp>

#include <kduel/check/element.hpp>
#include <kduel/plan/former.hpp>

#include <algorithm>
#include <set>

namespace kduel {

namespace {
constexpr double default_budget_s = 5;
constexpr double default_timeout_s = 30;
constexpr double profiler_timeout_s = 3600;  // a profiler replays each kernel many times
constexpr std::uint64_t default_seed = 1;

const workload_type* find_workload_in(const side_code& code, const std::string& name) {
  const auto found = std::ranges::find(code.workloads, name, &workload_type::name);
  return found == code.workloads.end() ? nullptr : &*found;
}

/// "an input of 1024 i32"
std::string shape_of(const buffer_outline& buffer) {
  constexpr std::array roles{"input", "output", "in-place buffer"};
  return fmt::format("an {} of {} {}", roles.at(static_cast<int>(buffer.role)), buffer.count,
                     describe_type(buffer.type));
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
    for (const auto& side : planned.sides) {
      if (side.role == side_role::new_side && side.status == side_status::ok) { kept.insert(side.variant); }
    }
  }
  for (auto& planned : cases) {
    for (auto& side : planned.sides) {
      if (side.presence != presence::removed || !side.code || !kept.contains(side.variant)) { continue; }
      side.presence.reset();
      side.message = "the new side declares it for other cases, but not for this one";
    }
  }
}

void fill_in(planned_side& side, const case_outline& outlined) {
  if (outlined.status != declaration::fine) {
    side.status = outlined.status == declaration::skipped ? side_status::skipped : side_status::error;
    side.message = outlined.message;
  } else if (side.status == side_status::ok) {
    const auto variant = std::ranges::find(outlined.variants, side.variant, &variant_outline::name);
    side.where = variant->where;
    side.places = variant->places;
  }
}
}  // namespace

std::string buffer_difference(std::string_view first, const case_outline& of_first, std::string_view second,
                              const case_outline& of_second) {
  std::map<std::string_view, std::array<std::string, 2>> shapes;
  for (const auto& buffer : of_first.buffers) { shapes[buffer.name] = {shape_of(buffer), "absent"}; }
  for (const auto& buffer : of_second.buffers) {
    shapes.try_emplace(buffer.name, std::array<std::string, 2>{"absent"}).first->second[1] = shape_of(buffer);
  }
  for (const auto& [name, both] : shapes) {
    if (both[0] != both[1]) {
      return fmt::format("\"{}\" is {} in {}, and {} in {}", name, both[0], first, both[1], second);
    }
  }
  return {};
}

double case_options::threshold_for(const case_settings& settings) const {
  return threshold.value_or(settings.threshold.value_or(default_threshold));
}

std::uint64_t case_options::seed_for(const sweep& swept) const {
  return seed.value_or(swept.seed.value_or(default_seed));
}

double case_options::budget_for(const sweep& swept) const {
  return budget_s.value_or(swept.budget_s.value_or(default_budget_s));
}

double case_options::timeout_for(const sweep& swept) const {
  return timeout_s.value_or(
      swept.timeout_s.value_or(depth == depth::profiled ? profiler_timeout_s : default_timeout_s));
}

planner::planner(const matched_sweep& matched, catalog& known, const case_options& options)
    : matched_(&matched), known_(&known), options_(&options), by_authority_(matched.sides()) {
  if (options.reference_from_new && matched.matchups.front().old_side) {
    std::swap(by_authority_[0], by_authority_[1]);
  }
  find_workload();
}

std::shared_ptr<const side_code> planner::code_of(const side_spec& side, const named_values& axes) const {
  return known_->code_of(*matched_, side, axes);
}

std::shared_ptr<const side_code> planner::any_code_of(const side_spec& side) const {
  for (const auto& macros : matched_->macro_settings) {
    if (auto code = code_of(side, macros); code->fault.empty()) { return code; }
  }
  return nullptr;
}

void planner::find_workload() {
  const sweep& swept = matched_->swept;
  workload_.name = swept.workload;
  for (const side_spec* side : by_authority_) {
    const auto code = any_code_of(*side);
    if (!code) { continue; }
    knows_axes_ = true;
    strings names;
    for (const auto& one : code->workloads) { names.push_back(one.name); }
    if (workload_.name.empty() && names.size() > 1) {
      swept.where.refuse(fmt::format("{} registers several workloads, so \"workload\" must name one of: {}", code->name,
                                     join(names, ", ")));
    }
    if (workload_.name.empty()) { workload_.name = names.front(); }
    const workload_type* found = find_workload_in(*code, workload_.name);
    if (found == nullptr) {
      swept.workload_where.refuse(code->name + ": " + unknown_name("workload", workload_.name, names));
    }
    for (const auto& axis : found->axes) {
      if (std::ranges::count(workload_.axes, axis.name, &axis_type::name) == 0) { workload_.axes.push_back(axis); }
    }
  }
  if (workload_.name.empty()) { workload_.name = matched_->path.stem(); }
  for (auto& macro : macro_types(swept)) {
    if (std::ranges::count(workload_.axes, macro.name, &axis_type::name) > 0) {
      swept.axes.find(macro.name)->where.refuse("the workload already has an axis of this name");
    }
    workload_.axes.push_back(std::move(macro));
  }
}

std::vector<swept_case> planner::cases() const {
  if (knows_axes_) { return expand(matched_->swept, workload_.axes, options_->chosen); }
  std::vector<swept_case> cases;
  cases.reserve(matched_->macro_settings.size());
  for (const auto& macros : matched_->macro_settings) { cases.push_back({macros}); }
  return cases;
}

std::vector<planner::outlines> planner::outline(const std::vector<swept_case>& cases) const {
  std::map<const side_code*, std::vector<std::size_t>> numbers;
  for (std::size_t number = 0; number < cases.size(); ++number) {
    for (const side_spec* side : by_authority_) {
      auto& of_code = numbers[code_of(*side, cases[number].axes).get()];
      if (of_code.empty() || of_code.back() != number) { of_code.push_back(number); }
    }
  }
  std::vector<outlines> outlined(cases.size());
  for (const auto& [code, of_code] : numbers) {
    std::vector<named_values> wanted;
    for (const std::size_t number : of_code) { wanted.push_back(cases[number].axes); }
    auto answers = code->fault.empty() ? known_->outline(*code, workload_.name, std::move(wanted))
                                       : std::vector(of_code.size(), case_outline{declaration::failed, code->fault});
    const workload_type* own = find_workload_in(*code, workload_.name);
    for (std::size_t i = 0; i < of_code.size(); ++i) {
      if (const auto axis = own != nullptr ? ignored_axis(workload_, *own, cases[of_code[i]].axes) : "";
          !axis.empty()) {
        answers.at(i) = {declaration::refused,
                         fmt::format("{} has no axis \"{}\"; give that axis its one default", code->name, axis)};
      }
      outlined[of_code[i]][code] = std::move(answers.at(i));
    }
  }
  return outlined;
}

std::shared_ptr<const side_code> planner::choose_keeper(const named_values& axes, const outlines& outlined) const {
  auto keeper = code_of(*by_authority_.front(), axes);
  for (const side_spec* side : by_authority_) {
    const auto code = code_of(*side, axes);
    const case_outline& own = outlined.at(code.get());
    const auto refuse = [&](const std::string& cause) {
      matched_->swept.where.refuse(fmt::format("{}: {}", case_id{workload_.name, axes}.title(), cause));
    };
    if (own.status == declaration::refused) { refuse(own.message); }
    if (own.status != declaration::fine) { continue; }
    // An old revision that failed must not let the new one say what is right. One that skips the case has no say.
    const bool gives_way = !keeper->fault.empty() && !matched_->matchups.front().old_side;
    if (gives_way || outlined.at(keeper.get()).status == declaration::skipped) { keeper = code; }
    const case_outline& kept = outlined.at(keeper.get());
    if (kept.status != declaration::fine || keeper == code) { continue; }
    if (const auto difference = buffer_difference(keeper->name, kept, code->name, own); !difference.empty()) {
      refuse("the sides declare different buffers: " + difference);
    }
  }
  return keeper;
}

void planner::attach_inputs(const case_outline& outlined, planned_case& planned) const {
  const sweep& swept = matched_->swept;
  if (outlined.is_python) {  // its keeper holds the files against the arrays, once it has them
    for (const auto& [name, given] : swept.inputs) {
      const fs::path& file = given.first;
      planned.input_files[name] = given.second.blame([&] { return known_->find_input(*planned.keeper, file); }).first;
    }
    return;
  }
  strings names;
  for (const auto& buffer : outlined.buffers) {
    if (!buffer.is_input()) { continue; }
    names.push_back(buffer.name);
    const auto given = swept.inputs.find(buffer.name);
    if (given == swept.inputs.end()) {
      if (buffer.generated) { continue; }
      swept.where.refuse(
          fmt::format(R"(input "{}" has no generator, so "inputs" must name a .npy file for it)", buffer.name));
    }
    const place& where = given->second.second;
    const auto [file, header] = where.blame([&] { return known_->find_input(*planned.keeper, given->second.first); });
    if (!npy_fits(header, buffer.type, buffer.count)) {
      where.refuse(fmt::format("{} holds {} {}, but in {} \"{}\" is {}", file.filename().string(), header.count,
                               describe_type(header.type), planned.id.title(), buffer.name, shape_of(buffer)));
    }
    planned.input_files[buffer.name] = file;
  }
  for (const auto& [name, given] : swept.inputs) {
    if (!contains(names, name)) { given.second.refuse(unknown_name("input", name, names)); }
  }
}

planned_case planner::without_sides(const swept_case& wanted) const {
  const sweep& swept = matched_->swept;
  return {.id = {workload_.name, wanted.axes, wanted.settings.timing},
          .threshold = options_->threshold_for(wanted.settings),
          .keeper_is_new = options_->reference_from_new,
          .depth = options_->depth,
          .seed = options_->seed_for(swept),
          .budget_s = options_->budget_for(swept),
          .timeout_s = options_->timeout_for(swept),
          .soak = options_->soak};
}

planned_case planner::plan_one(const swept_case& wanted, const outlines& outlined) const {
  planned_case planned = without_sides(wanted);
  planned.keeper = choose_keeper(wanted.axes, outlined);
  const case_outline& kept = outlined.at(planned.keeper.get());
  if (kept.status == declaration::fine) {
    attach_inputs(kept, planned);
    planned.keeper_places = kept.places;
    planned.oracle = kept.has_reference ? oracle::reference : oracle::old_side;
    planned.like_old_side = kept.like_old_side;
    planned.flops = kept.flops;
  }

  // A build that skips the case, or fails to describe it, still has to appear, under the names that the others use.
  const auto outline_of = [&](const side_spec& side) -> auto& { return outlined.at(code_of(side, wanted.axes).get()); };
  const auto variants_of = [&](const side_spec& side) {
    const case_outline& own = outline_of(side);
    if (own.status == declaration::fine) { return own.variant_names(); }
    const bool is_old =
        std::ranges::any_of(matched_->matchups, [&](const auto& m) { return m.old_side && &*m.old_side == &side; });
    if (is_old && own.status == declaration::skipped && kept.status == declaration::fine) { return strings{}; }
    return side.variant.empty() && !kept.variants.empty() ? kept.variant_names() : strings{side.variant};
  };
  planned.sides = line_up(matched_->matchups, matched_->swept.renamed, variants_of);
  for (auto& side : planned.sides) {
    side.code = code_of(*side.spec, wanted.axes);
    side.commit = side.code->commit;
    side.commit_date = side.code->commit_date;
    fill_in(side, kept.status == declaration::failed && side.code->fault.empty() ? kept : outline_of(*side.spec));
  }
  if (matched_->former) {
    const case_outline& then = outline_of(*matched_->matchups.front().old_side);
    if (then.status == declaration::fine) { add_sides_gone(planned.sides, *matched_->former, then.variant_names()); }
  }
  return planned;
}

void planner::require_known_variants(const std::vector<outlines>& outlined,
                                     const std::vector<swept_case>& cases) const {
  for (const side_spec* side : by_authority_) {
    strings known;
    std::string code_name;
    bool all_built = true;  // or a build that failed may be the one that has it
    const auto is_known = [&] { return contains(known, name_then(side->variant, matched_->swept.renamed, known)); };
    for (std::size_t number = 0; number < cases.size() && !side->variant.empty() && !is_known(); ++number) {
      const auto code = code_of(*side, cases[number].axes);
      for (const auto& variant : outlined[number].at(code.get()).variants) {
        if (!contains(known, variant.name)) { known.push_back(variant.name); }
      }
      code_name = code->name;
      all_built = all_built && code->fault.empty();
    }
    if (!known.empty() && !is_known() && all_built) {
      side->where.refuse(code_name + ": " + unknown_name("variant", side->variant, known));
    }
  }
}

void planner::add_cases_gone(const std::vector<swept_case>& cases, std::vector<planned_case>& planned) const {
  const auto old_code = any_code_of(*matched_->matchups.front().old_side);
  if (!old_code) { return; }  // every case fails for that
  const auto& axes = find_workload_in(*old_code, workload_.name)->axes;
  for (const auto& gone : cases_gone(matched_->swept, cases, *matched_->former, axes, options_->chosen)) {
    planned.push_back(without_sides(gone));
    planned.back().sides = {removed_side("old", "", "the old revision's sweep has this case, and this one has not")};
  }
}

std::vector<planned_case> planner::plan() const {
  const auto cases = this->cases();
  const auto outlined = outline(cases);
  require_known_variants(outlined, cases);
  std::vector<planned_case> planned;
  planned.reserve(cases.size());
  for (std::size_t number = 0; number < cases.size(); ++number) {
    planned.push_back(plan_one(cases[number], outlined[number]));
  }
  demand_kept_variants(planned);
  if (matched_->former) { add_cases_gone(cases, planned); }
  return planned;
}

planned_case planner::plan_case(const swept_case& wanted) const {
  const auto outlined = outline({wanted});
  require_known_variants(outlined, {wanted});
  return plan_one(wanted, outlined.front());
}

std::optional<planned_case> planner::plan_extra(const swept_case& wanted) const {
  try {
    return plan_one(wanted, outline({wanted}).front());
  } catch (const failure& problem) {
    if (problem.code() != exit_code::bad_input) { throw; }
    return std::nullopt;
  }
}

}  // namespace kduel
