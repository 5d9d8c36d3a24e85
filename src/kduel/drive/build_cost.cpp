#include <kduel/drive/build_cost.hpp>

#include <algorithm>

namespace kduel {

namespace {
build_spec spec_for(const matched_sweep& matched, const planned_side& side, const unit_spec& unit,
                    const named_values& macros) {
  build_spec spec = with_macros(side.spec->build, macros, matched.swept.macro_axes);
  if (!unit.sources.empty()) {
    spec.sources = unit.sources;
    spec.module.clear();
    spec.link.clear();  // a unit is only compiled
  }
  if (!spec.module.empty()) { side.spec->where.refuse("a prebuilt module has no build to measure"); }
  if (spec.is_python()) { side.spec->where.refuse("a Python source has no build to measure"); }
  if (spec.sources.empty()) { spec.sources = {required_bundled_sources(matched.swept.workload)}; }
  for (const auto& [name, text] : unit.defines) { spec.defines[name] = text; }
  if (!matched.swept.units.empty() && !side.variant.empty()) { spec.defines["KDUEL_VARIANT"] = side.variant; }
  return spec;
}
}  // namespace

std::vector<planned_side> line_up_unloaded(const matched_sweep& matched) {
  strings named;
  for (const side_spec* side : matched.sides()) {
    if (!side->variant.empty() && !contains(named, side->variant)) { named.push_back(side->variant); }
  }
  return line_up(matched.matchups, {}, [&](const side_spec&) { return named.empty() ? strings{""} : named; });
}

std::vector<costed_unit> costed_units(const matched_sweep& matched, const std::vector<planned_side>& sides,
                                      const std::string& workload, locator& places) {
  const sweep& swept = matched.swept;
  if (!swept.limits.empty() && !matched.matchups.front().old_side) {
    swept.where.refuse(R"("limits" are on growth from an old side: give "old", or --old)");
  }
  if (!swept.units.empty() && swept.old_side && !swept.old_side->variant.empty() && swept.new_sides.empty()) {
    swept.where.refuse(R"("builds" are compiled for each variant, so "new" must name them)");
  }
  std::vector<costed_unit> units;
  for (const auto& unit : swept.units.empty() ? std::vector{unit_spec{workload}} : swept.units) {
    for (const auto& macros : matched.macro_settings) {
      costed_unit& costed =
          units.emplace_back(costed_unit{case_id{unit.name, macros}.title(), workload, {}, swept.limits});
      for (const auto& side : sides) {
        if (side.spec == nullptr) { continue; }
        const build_spec spec = spec_for(matched, side, unit, macros);
        costed.sides.push_back({side.label, side.against, swept.where.blame([&] { return places.locate_side(spec); })});
      }
    }
  }
  return units;
}

}  // namespace kduel
