#include <kduel/run/sides.hpp>

#include <kduel/compile/folders.hpp>
#include <kduel/sweep/cases.hpp>

#include <algorithm>

namespace kduel {

namespace {
void give_code(side_spec& side, const sweep& swept) {
  build_spec& spec = side.build;
  if (!spec.sources.empty() || !spec.module.empty()) { return; }
  if (swept.workload.empty()) { swept.where.refuse(R"(a sweep needs a "workload", a "source" or a "module")"); }
  const bool is_name = swept.workload.find_first_of("/.") == std::string::npos;
  const fs::path sources = is_name ? bundled_sources(swept.workload) : fs::path();
  const bool is_built = contains(bundled_workloads(), swept.workload);
  if (!is_built && sources.empty()) {
    swept.workload_where.refuse(unknown_name("workload", swept.workload, bundled_workloads()));
  }
  if (spec != build_spec{.folder = spec.folder} || !swept.macro_axes.empty()) {
    spec.sources = {required_bundled_sources(swept.workload)};
  }
}

class line {
 public:
  /// Returns its position. An old side that is already there is shared.
  std::size_t add(const side_spec& spec, const std::string& variant, side_role role, const strings& declared) {
    const auto same = std::ranges::find_if(sides_, [&](const lined_up_side& side) {
      return role == side_role::old_side && side.blank.role == role && side.blank.variant == variant &&
             side.spec->label == spec.label && side.spec->build == spec.build;
    });
    if (same != sides_.end()) { return same - sides_.begin(); }
    sides_.push_back({{.variant = variant, .role = role}, &spec, !contains(declared, variant)});
    old_sides_.emplace_back();
    return sides_.size() - 1;
  }

  side_result& at(std::size_t position) { return sides_[position].blank; }
  void meet(std::size_t old_side, std::size_t new_side) { old_sides_[new_side] = old_side; }

  std::vector<lined_up_side> labelled(bool many_variants) && {
    std::map<std::string, int> uses;
    for (auto& side : sides_) { ++uses[side.blank.label = plain_label(side, many_variants)]; }
    std::map<std::string, int> taken;
    for (std::size_t i = 0; i < sides_.size(); ++i) {
      std::string& label = at(i).label;
      if (uses[label] > 1) { label += fmt::format("@{}", name_of(at(i).role)); }
      for (const std::string stem = label; taken[label]++ > 0;) { label = stem + std::to_string(taken[stem]); }
      if (old_sides_[i]) { at(i).against = at(*old_sides_[i]).label; }
    }
    return std::move(sides_);
  }

 private:
  static std::string plain_label(const lined_up_side& side, bool many_variants) {
    const std::string& variant = side.blank.variant;
    if (side.spec->label.empty()) { return variant.empty() ? std::string(name_of(side.blank.role)) : variant; }
    const bool one_of_many = side.spec->variant.empty() && many_variants && !variant.empty();
    return one_of_many ? variant + "@" + side.spec->label : side.spec->label;
  }

  std::vector<lined_up_side> sides_;
  std::vector<std::optional<std::size_t>> old_sides_;
};

/// The variants of the new side, each with the old variant that it is to meet.
std::vector<std::pair<std::string, std::string>> wanted_pairs(const matchup& match, const strings& old_has,
                                                              const strings& new_has) {
  const std::string& named_old = match.old_side->variant;
  const std::string& named_new = match.new_side.variant;
  if (!named_new.empty()) { return {{named_old.empty() ? named_new : named_old, named_new}}; }
  std::vector<std::pair<std::string, std::string>> pairs;
  if (!named_old.empty()) {
    const bool same_build = match.old_side->build == match.new_side.build;
    for (const auto& variant : same_build || match.new_side.is_implied ? new_has : strings{}) {
      if (variant != named_old || !same_build) { pairs.emplace_back(named_old, variant); }
    }
    return pairs.empty() ? decltype(pairs){{named_old, named_old}} : pairs;
  }
  for (const auto& variant : old_has) { pairs.emplace_back(variant, variant); }
  for (const auto& variant : new_has) {
    if (!contains(old_has, variant)) { pairs.emplace_back(variant, variant); }
  }
  return pairs;
}
}  // namespace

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
    if (match.old_side) { give_code(*match.old_side, swept); }
    give_code(match.new_side, swept);
  }
  return matchups;
}

bool is_bundled(const build_spec& spec) { return spec.sources.empty() && spec.module.empty(); }

build_spec with_macros(build_spec spec, const named_values& axes, const strings& macro_axes) {
  for (const auto& name : spec.module.empty() ? macro_axes : strings{}) {
    spec.defines.emplace(name, macro_text(*find_value(axes, name)));
  }
  return spec;
}

std::vector<lined_up_side> line_up(const std::vector<matchup>& matchups,
                                   const std::function<strings(const side_spec&)>& variants_of) {
  line sides;
  bool many_variants = false;
  for (const auto& match : matchups) {
    const side_spec& new_spec = match.new_side;
    const strings new_has = variants_of(new_spec);
    if (!match.old_side) {
      const strings variants = new_spec.variant.empty() ? new_has : strings{new_spec.variant};
      many_variants = many_variants || variants.size() > 1;
      for (const auto& variant : variants) { sides.add(new_spec, variant, side_role::new_side, new_has); }
      continue;
    }
    const side_spec& old_spec = *match.old_side;
    const strings old_has = variants_of(old_spec);
    const auto pairs = wanted_pairs(match, old_has, new_has);
    many_variants = many_variants || pairs.size() > 1;
    for (const auto& [old_variant, new_variant] : pairs) {
      if (old_has.empty() || (old_spec.variant.empty() && !contains(old_has, old_variant))) {
        sides.at(sides.add(new_spec, new_variant, side_role::new_side, new_has)).presence = presence::added;
        continue;
      }
      const std::size_t old_side = sides.add(old_spec, old_variant, side_role::old_side, old_has);
      if (old_spec.variant.empty() && new_spec.variant.empty() && !contains(new_has, new_variant)) {
        sides.at(old_side).presence = presence::removed;
      } else {
        sides.meet(old_side, sides.add(new_spec, new_variant, side_role::new_side, new_has));
      }
    }
  }
  return std::move(sides).labelled(many_variants);
}

}  // namespace kduel
