#include <kduel/drive/builds_ahead.hpp>

#include <kduel/base/parallel.hpp>
#include <kduel/compile/toolchain.hpp>

namespace kduel {

named_values macros_of(const sweep& swept, named_values axes) {
  std::erase_if(axes, [&](const auto& axis) { return !contains(swept.macro_axes, axis.first); });
  return axes;
}

builds_ahead::builds_ahead(const matched_sweep& matched, locator& places, roster& players, int device)
    : matched_(&matched), places_(&places), players_(&players) {
  bool cuda = false;
  for (const auto& macros : matched.macro_settings) {
    for (const side_spec* side : matched.sides()) {
      if (is_bundled(side->build)) { continue; }
      // A side that cannot be located has no job, and gets its fault when it is needed.
      built_module().attempt([&] {
        auto located = matched.swept.where.blame([&] { return places.locate_side(spec_of(matched, *side, macros)); });
        if (std::ranges::any_of(jobs_, [&](const job& other) { return other.side.spec == located.spec; })) { return; }
        cuda = cuda || uses_cuda(located.spec);
        jobs_.emplace_back().side = std::move(located);
      });
    }
  }
  const std::string arch = cuda ? players.arch_of(device) : "";
  // One core is left for the players.
  while (workers_.size() < std::min(jobs_.size(), std::max<std::size_t>(usable_cores() - 1, 1))) {
    workers_.emplace_back([this, arch, &cache = places.cache()] { work(arch, cache); });
  }
}

void builds_ahead::stop() {
  next_job_ = jobs_.size();
  workers_.clear();
}

void builds_ahead::work(const std::string& arch, const cache_folder& cache) {
  for (std::size_t number = next_job_++; number < jobs_.size(); number = next_job_++) {
    job& own = jobs_[number];
    try {
      own.made.set_value(build_modules({own.side}, arch, cache).front());
    } catch (...) { own.made.set_exception(std::current_exception()); }
  }
}

module_set& builds_ahead::modules_for(const named_values& axes) {
  const named_values macros = macros_of(matched_->swept, axes);
  if (const auto found = loaded_.find(identity_of(macros)); found != loaded_.end()) { return found->second; }
  std::vector<matched_sweep> narrowed{*matched_};
  narrowed.front().macro_settings = {macros};
  const auto collect = [&](const std::vector<located_build>& sides) {
    std::vector<built_module> built(sides.size());
    std::ranges::transform(sides, built.begin(), [&](const located_build& side) {
      return std::ranges::find_if(jobs_, [&](const job& one) { return one.side.spec == side.spec; })->module.get();
    });
    return built;
  };
  return loaded_.try_emplace(identity_of(macros), narrowed, *places_, *players_, collect).first->second;
}

std::shared_ptr<const side_code> builds_ahead::code_of(const matched_sweep& owner, const side_spec& side,
                                                       const named_values& axes) {
  module_set& modules = modules_for(axes);
  auto code = modules.code_of(owner, side, axes);
  owners_[code.get()] = &modules;
  return code;
}

}  // namespace kduel
