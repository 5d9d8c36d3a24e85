#include <kduel/run/code.hpp>

#include <kduel/base/console.hpp>
#include <kduel/compile/toolchain.hpp>
#include <kduel/sweep/cases.hpp>

#include <algorithm>

namespace kduel {

namespace {
constexpr std::size_t max_builds = 1000;

build_spec spec_of(const matched_sweep& owner, const side_spec& side, const named_values& axes) {
  if (is_bundled(side.build)) {
    return {.module = bundled_module(owner.swept.workload)};
  }  // told apart by having no folder
  return with_macros(side.build, axes, owner.swept.macro_axes);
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

std::vector<matched_sweep> match_sweeps(const std::vector<fs::path>& paths, const revisions& asked,
                                        const axis_set& chosen) {
  std::vector<matched_sweep> sweeps;
  for (const auto& path : paths) {
    matched_sweep& one = sweeps.emplace_back(matched_sweep{path, load_sweep(path)});
    one.matchups = matchups_of(one.swept, asked);
    one.macro_settings = macro_settings(one.swept, chosen);
    if (one.macro_settings.empty()) { one.swept.where.refuse("no value of the macro axes is left"); }
    if (one.macro_settings.size() > max_builds) {
      one.swept.where.refuse(fmt::format("the macro axes need more than the limit of {} builds", max_builds));
    }
  }
  return sweeps;
}

bool needs_cache(const std::vector<matched_sweep>& sweeps) {
  return std::ranges::any_of(sweeps, [](const matched_sweep& one) {
    return !std::ranges::all_of(one.sides(), [](const side_spec* side) { return is_bundled(side->build); });
  });
}

const cache_folder& locator::cache() { return cache_ ? *cache_ : cache_.emplace(); }

located_build locator::locate_side(const build_spec& spec) {
  build_spec files = spec;
  files.defines.clear();
  auto found = std::ranges::find(located_, files, &std::pair<build_spec, located_build>::first);
  if (found == located_.end()) {
    found = located_.emplace(found, files, locate(files, cache()));
    for (const auto& notice : found->second.notices) {
      tell(notice);
      notices_.push_back(without_absolute_paths(notice));
    }
  }
  located_build side = found->second;
  side.spec.defines = spec.defines;
  return side;
}

module_set::module_set(const std::vector<matched_sweep>& sweeps, locator& places, worker_link& worker,
                       const std::function<std::string()>& arch) {
  std::vector<located_build> to_build;
  for (const auto& one : sweeps) {
    for (const auto& macros : one.macro_settings) {
      for (const side_spec* side : one.sides()) {
        const build_spec spec = spec_of(one, *side, macros);
        if (std::ranges::count(specs_, spec) > 0) { continue; }
        specs_.push_back(spec);
        if (!is_bundled(side->build)) {
          to_build.push_back(one.swept.where.blame([&] { return places.locate_side(spec); }));
        }
      }
    }
  }
  const bool cuda = std::ranges::any_of(to_build, uses_cuda, &located_build::spec);
  auto built =
      to_build.empty() ? std::vector<built_module>{} : build_modules(to_build, cuda ? arch() : "", places.cache());

  auto next_built = built.begin();
  for (const auto& spec : specs_) {
    loaded_module module;
    if (spec.folder.empty()) {
      if (!fs::exists(spec.module)) {
        fail_unmeasured("the bundled workload {0} has not been built: cmake --build build --target workload_{0}",
                        spec.module.stem().string());
      }
      module = {bundled(spec.module.stem()), spec.module.stem()};
    } else {
      const located_build side = next_built->side;
      module = {std::move(*next_built++),
                describe_source(side, spec.module.empty() ? side.spec.sources.front() : spec.module)};
    }
    module.workloads = worker.workloads_in(module.files, module.name);
    modules_.push_back(std::move(module));
  }
  for (const auto& one : sweeps) {
    for (const auto& [old_side, new_side] : one.matchups) {
      if (!old_side) { continue; }
      require_includes_used(one, *old_side, new_side);
      require_includes_used(one, new_side, *old_side);
    }
  }
}

void module_set::require_includes_used(const matched_sweep& owner, const side_spec& side,
                                       const side_spec& rival) const {
  for (const auto& include : side.build.module.empty() ? side.build.includes : std::vector<fs::path>{}) {
    const auto reads_it = [&](const named_values& macros) {
      const loaded_module& module = of(owner, side, macros);
      return module.used_includes.contains(module.side.follow(include));
    };
    if (std::ranges::count(rival.build.includes, include) == 0 &&
        std::ranges::none_of(owner.macro_settings, reads_it)) {
      side.where.refuse(
          fmt::format("no header was read from {}, which only this side includes, so it may have been built "
                      "against another copy; are the headers in a folder below?",
                      include.string()));
    }
  }
}

const loaded_module& module_set::of(const matched_sweep& owner, const side_spec& side, const named_values& axes) const {
  return modules_.at(std::ranges::find(specs_, spec_of(owner, side, axes)) - specs_.begin());
}

}  // namespace kduel
