#include <kduel/plan/sides.hpp>

#include <kduel/sweep/cases.hpp>

#include <algorithm>
#include <span>

namespace kduel {

namespace {
using renames = std::map<std::string, std::string>;

std::string former_name(const std::string& now, const renames& renamed) {
  const auto found = std::ranges::find(renamed, now, &renames::value_type::second);
  return found == renamed.end() ? "" : found->first;
}

class line {
 public:
  /// Returns its position. An old side that is already there is shared.
  std::size_t add(const side_spec& spec, const std::string& variant, side_role role, const strings& declared) {
    const auto same = std::ranges::find_if(entries_, [&](const entry& other) {
      return role == side_role::old_side && other.side.role == role && other.side.variant == variant &&
             other.side.spec->label == spec.label && other.side.spec->build == spec.build;
    });
    if (same != entries_.end()) { return same - entries_.begin(); }
    planned_side& added = entries_.emplace_back(entry{{{.variant = variant, .role = role}, &spec}}).side;
    if (!contains(declared, variant)) {
      added.status = side_status::skipped;
      added.message = "the workload does not declare it for this case";
    }
    return entries_.size() - 1;
  }

  planned_side& at(std::size_t position) { return entries_[position].side; }
  void meet(std::size_t old_side, std::size_t new_side) { entries_[new_side].old_side = old_side; }

  std::vector<planned_side> labelled(bool many_variants, const renames& renamed) && {
    std::map<std::string, int> uses;
    for (auto& [side, old_side] : entries_) { ++uses[side.label = plain_label(side, many_variants)]; }
    std::map<std::string, int> taken;
    std::vector<planned_side> sides;
    for (auto& [side, old_side] : entries_) {
      std::string& label = side.label;
      if (uses[label] > 1) { label += fmt::format("@{}", name_of(side.role)); }
      for (const std::string stem = label; taken[label]++ > 0;) { label = stem + std::to_string(taken[stem]); }
      if (old_side) { side.against = sides[*old_side].label; }
      side.former_variant = former_name(side.variant, renamed);
      sides.push_back(std::move(side));
    }
    return sides;
  }

 private:
  struct entry {
    planned_side side;
    std::optional<std::size_t> old_side;
  };

  static std::string plain_label(const planned_side& side, bool many_variants) {
    if (side.spec->label.empty()) { return side.variant.empty() ? std::string(name_of(side.role)) : side.variant; }
    const bool one_of_many = side.spec->variant.empty() && many_variants && !side.variant.empty();
    return one_of_many ? side.variant + "@" + side.spec->label : side.spec->label;
  }

  std::vector<entry> entries_;
};

/// The variants of the new side, each with the old variant that it is to meet.
std::vector<std::pair<std::string, std::string>> wanted_pairs(const matchup& match, const renames& renamed,
                                                              const strings& old_has, const strings& new_has) {
  const std::string& named_old = match.old_side->variant;
  const std::string& named_new = match.new_side.variant;
  const auto then = [&](const std::string& now) { return name_then(now, renamed, old_has); };
  if (!named_new.empty()) { return {{then(named_old.empty() ? named_new : named_old), named_new}}; }
  std::vector<std::pair<std::string, std::string>> pairs;
  if (!named_old.empty()) {
    const bool same_build = match.old_side->build == match.new_side.build;
    for (const auto& variant : same_build || match.new_side.is_implied ? new_has : strings{}) {
      if (variant != named_old || !same_build) { pairs.emplace_back(then(named_old), variant); }
    }
    return pairs.empty() ? decltype(pairs){{then(named_old), named_old}} : pairs;
  }
  for (const auto& variant : old_has) {
    const auto heir = std::ranges::find(new_has, variant, then);
    if (heir == new_has.end()) { pairs.emplace_back(variant, variant); }
    for (const auto& now : new_has) {
      if (then(now) == variant) { pairs.emplace_back(variant, now); }
    }
  }
  for (const auto& variant : new_has) {
    if (!contains(old_has, then(variant))) { pairs.emplace_back(variant, variant); }
  }
  return pairs;
}
}  // namespace

std::vector<const side_spec*> matched_sweep::sides() const {
  std::vector<const side_spec*> all;
  for (const auto& match : matchups) {
    if (match.old_side) { all.push_back(&*match.old_side); }
    all.push_back(&match.new_side);
  }
  return all;
}

std::string name_then(const std::string& now, const renames& renamed, const strings& declared) {
  const std::string former = former_name(now, renamed);
  return !contains(declared, now) && contains(declared, former) && !former.empty() ? former : now;
}

std::vector<matchup> matchups_of(const sweep& swept, const revisions& asked) {
  std::vector<matchup> matchups;
  for (const auto& side :
       swept.new_sides.empty() ? std::vector{side_spec{{}, {}, swept.build, swept.where, true}} : swept.new_sides) {
    matchup& match = matchups.emplace_back(matchup{swept.old_side, side});
    if (!match.old_side && !asked.old_revision.empty()) {
      match.old_side = side;
      match.old_side->variant.clear();
    }
    if (!asked.old_revision.empty()) { match.old_side->build.revision = asked.old_revision; }
    if (!asked.new_revision.empty()) { match.new_side.build.revision = asked.new_revision; }
  }
  return matchups;
}

bool is_bundled(const build_spec& spec) { return spec.sources.empty() && spec.module.empty(); }

build_spec with_macros(build_spec spec, const named_values& axes, const strings& macro_axes) {
  if (!spec.module.empty()) { return spec; }
  for (const auto& name : macro_axes) { spec.defines.emplace(name, macro_text(*find_value(axes, name))); }
  return spec;
}

std::vector<planned_side> line_up(const std::vector<matchup>& matchups, const renames& renamed,
                                  const std::function<strings(const side_spec&)>& variants_of) {
  line sides;
  bool many_variants = false;
  for (const auto& match : matchups) {
    const side_spec& new_spec = match.new_side;
    const strings new_has = variants_of(new_spec);
    if (!match.old_side) {
      const strings variants = new_spec.variant.empty() ? new_has : strings{new_spec.variant};
      many_variants = many_variants || variants.size() > 1;
      const bool has_old = new_spec.meets_first && variants.size() > 1;
      const std::size_t first =
          sides.add(new_spec, variants.front(), has_old ? side_role::old_side : side_role::new_side, new_has);
      for (const auto& variant : std::span(variants).subspan(1)) {
        const std::size_t added = sides.add(new_spec, variant, side_role::new_side, new_has);
        if (has_old) { sides.meet(first, added); }
      }
      continue;
    }
    const side_spec& old_spec = *match.old_side;
    const strings old_has = variants_of(old_spec);
    const auto pairs = wanted_pairs(match, renamed, old_has, new_has);
    many_variants = many_variants || pairs.size() > 1;
    for (const auto& [old_variant, new_variant] : pairs) {
      if (old_has.empty() || (old_spec.variant.empty() && !contains(old_has, old_variant))) {
        sides.at(sides.add(new_spec, new_variant, side_role::new_side, new_has)).presence = presence::added;
        continue;
      }
      const std::size_t old_side = sides.add(old_spec, old_variant, side_role::old_side, old_has);
      if (old_spec.variant.empty() && new_spec.variant.empty() && !contains(new_has, new_variant)) {
        sides.at(old_side).presence = presence::removed;
        sides.at(old_side).status = side_status::skipped;
        sides.at(old_side).message = "only the old side has it";
      } else {
        sides.meet(old_side, sides.add(new_spec, new_variant, side_role::new_side, new_has));
      }
    }
  }
  return std::move(sides).labelled(many_variants, renamed);
}

}  // namespace kduel
