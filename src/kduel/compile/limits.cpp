#include <kduel/compile/limits.hpp>

#include <kduel/base/names.hpp>

#include <algorithm>
#include <cmath>

namespace kduel {

namespace {
/// What each limit looks at: a name for people, and the figure before and after.
struct growth {
  std::string what;
  double before;
  double after;
};

double real(std::int64_t count) { return static_cast<double>(count); }

/// A side's kernels for each architecture, as if each were a side.
using arch_builds = std::map<std::string, side_build>;

arch_builds by_arch(const side_build& side) {
  arch_builds parts;
  for (const auto& kernel : side.kernels) { parts[kernel.arch].kernels.push_back(kernel); }
  return parts;
}

/// Kernel by kernel, or growth could hide behind a hungrier neighbour. A new kernel meets the hungriest old one.
void add_register_growth(const side_build& side, const side_build& before, const std::string& where,
                         std::vector<growth>& grown) {
  std::map<std::string_view, std::int64_t> known;
  for (const auto& kernel : before.kernels) { known[kernel.name] = std::max(known[kernel.name], kernel.registers); }
  for (const auto& kernel : side.kernels) {
    const auto namesake = known.find(kernel.name);
    grown.push_back({"registers of " + kernel.name.substr(0, 80) + where,
                     real(namesake != known.end() ? namesake->second : before.registers()), real(kernel.registers)});
  }
}

std::vector<growth> growth_of(build_figure figure, const side_build& side, const side_build& before) {
  if (figure == build_figure::compile_time) {  // the least of the repeats, since a busy machine only ever adds time
    return {{"compile time in seconds", std::ranges::min(before.compile_samples_s),
             std::ranges::min(side.compile_samples_s)}};
  }
  if (figure == build_figure::code_size) {
    return {{"code size in bytes", real(before.code_bytes), real(side.code_bytes)}};
  }
  const arch_builds earlier = by_arch(before);
  const arch_builds now = by_arch(side);
  const side_build nothing;
  std::vector<growth> grown;
  for (const auto& [arch, part] : now) {
    // An architecture that the old side lacks meets the last that it has.
    const side_build* rival = earlier.empty() ? &nothing : &earlier.rbegin()->second;
    if (earlier.contains(arch)) { rival = &earlier.at(arch); }
    const std::string where = now.size() > 1 ? " on " + arch : "";
    if (figure == build_figure::spills) {
      grown.push_back({"spilled bytes" + where, real(rival->spill_bytes()), real(part.spill_bytes())});
    } else {
      add_register_growth(part, *rival, where, grown);
    }
  }
  return grown;
}
}  // namespace

strings limits_exceeded(const side_build& side, const side_build& before,
                        const std::map<build_figure, growth_limit>& limits) {
  strings passed;
  for (const auto& [figure, limit] : limits) {
    for (const auto& [what, from, to] : growth_of(figure, side, before)) {
      if (to <= from * (1 + limit.fraction) + limit.amount) { continue; }
      const auto shown = [](double number) { return to_string(number_value(std::round(number * 100) / 100)); };
      passed.push_back(fmt::format("{} grew from {} to {}, past the \"{}\" limit of {}", what, shown(from), shown(to),
                                   name_of(figure),
                                   limit.fraction > 0 ? shown(limit.fraction * 100) + "%" : shown(limit.amount)));
    }
  }
  return passed;
}

}  // namespace kduel
