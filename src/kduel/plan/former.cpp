#include <kduel/plan/former.hpp>

#include <algorithm>
#include <set>

namespace kduel {

namespace {
/// Null if the side is one that `then` did not have.
const build_spec* counterpart(const sweep& now, const sweep& then, std::optional<std::size_t> position) {
  if (!position) { return then.old_side ? &then.old_side->build : &then.build; }
  if (then.new_sides.empty()) { return &then.build; }
  if (now.new_sides.empty()) { return then.new_sides.size() == 1 ? &then.new_sides.front().build : &then.build; }
  const side_spec& side = now.new_sides[*position];
  const auto is_namesake = [&](const side_spec& other) {
    return other.label == side.label && (!side.label.empty() || other.variant == side.variant);
  };
  if (std::ranges::count_if(then.new_sides, is_namesake) == 1) {
    return &std::ranges::find_if(then.new_sides, is_namesake)->build;
  }
  if (then.new_sides.size() == now.new_sides.size()) { return &then.new_sides[*position].build; }
  return side.build == now.build ? &then.build : nullptr;
}

/// Equal for cases that agree on the axes `names`. A macro may have been fixed since, and the timer may be another.
std::string key_on(const strings& names, const swept_case& one, const sweep& owner) {
  named_values axes;
  for (const auto& name : names) {
    const value* given = find_value(one.axes, name);
    const auto fixed = owner.build.defines.find(name);
    axes.emplace_back(name, given != nullptr ? macro_text(*given)
                                             : (fixed != owner.build.defines.end() ? fixed->second : std::string()));
  }
  return case_id{{}, axes, {one.settings.timing.cache}}.key();
}
}  // namespace

build_spec build_as_then(const build_spec& build, const sweep& now, const sweep& then,
                         std::optional<std::size_t> position) {
  const build_spec* found = counterpart(now, then, position);
  if (found == nullptr) { return build; }
  build_spec former = *found;
  former.revision = build.revision;
  former.repository = build.repository;
  for (const auto& name : then.macro_axes) {
    if (build.defines.contains(name)) { former.defines.emplace(name, build.defines.at(name)); }
  }
  return former;
}

std::vector<swept_case> cases_gone(const sweep& now, const std::vector<swept_case>& cases, const sweep& then,
                                   std::vector<axis_type> types, const axis_set& chosen) {
  std::ranges::move(macro_types(then), std::back_inserter(types));
  strings names(types.size());
  std::ranges::transform(types, names.begin(), &axis_type::name);
  std::set<std::string> kept;
  for (const auto& one : cases) { kept.insert(key_on(names, one, now)); }
  auto gone = expand(then, types, chosen);
  std::erase_if(gone, [&](const swept_case& one) { return kept.contains(key_on(names, one, then)); });
  return gone;
}

planned_side removed_side(std::string label, std::string variant, std::string message) {
  return {{.label = std::move(label),
           .variant = std::move(variant),
           .role = side_role::old_side,
           .status = side_status::skipped,
           .message = std::move(message),
           .presence = presence::removed}};
}

void add_sides_gone(std::vector<planned_side>& sides, const sweep& then, const strings& old_has) {
  const auto matchups = matchups_of(then, {});
  for (const auto& former : line_up(matchups, {}, [&](const side_spec& /*side*/) { return old_has; })) {
    if (former.role == side_role::old_side || (former.status != side_status::ok && former.spec->build == then.build)) {
      continue;
    }
    const auto carries_on = [&](const planned_side& side) {
      const bool is_tested = side.role == side_role::new_side || side.presence == presence::removed;
      const bool same_label =
          former.spec->label.empty() || (side.spec != nullptr && side.spec->label == former.spec->label);
      return is_tested && same_label && (side.variant == former.variant || side.former_variant == former.variant);
    };
    if (std::ranges::any_of(sides, carries_on)) { continue; }
    std::string label = former.label;
    while (std::ranges::count(sides, label, &planned_side::label) > 0) { label += "@former"; }
    sides.push_back(removed_side(label, former.variant, "the old revision's sweep tests it, and this one does not"));
  }
}

}  // namespace kduel
