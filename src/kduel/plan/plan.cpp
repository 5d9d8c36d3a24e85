#include <kduel/plan/plan.hpp>

#include <kduel/base/digest.hpp>

#include <algorithm>

namespace kduel {

namespace {
std::string digest_of_case(const planned_case& planned) {
  strings parts{planned.id.key(), fmt::format("{} {} {} {} {}", planned.threshold, planned.seed, name_of(planned.depth),
                                              planned.keeper_is_new, planned.soak.launches)};
  for (const auto& side : planned.sides) { parts.insert(parts.end(), {side.label, side.variant, side.against}); }
  return digest_of(parts);
}

/// Baselines know a side by its case and label, so two sweeps may not give one such name to different code.
void require_unambiguous(const planned_case& planned, std::map<std::string, std::string>& code_by_name) {
  for (const auto& side : planned.sides) {
    if (!side.code) { continue; }
    strings code{side.variant, side.code->files.module};
    for (const auto& [name, file] : planned.input_files) { code.push_back(file); }
    const std::string digest = digest_of(code);
    if (code_by_name.emplace(digest_of(strings{planned.id.key(), side.label}), digest).first->second != digest) {
      side.spec->where.refuse(
          fmt::format(R"(an earlier sweep has other code or inputs as {} in {}; give one side a "label")", side.label,
                      planned.id.title()));
    }
  }
}
}  // namespace

bool planned_case::needs_gpu() const {
  return std::ranges::any_of(sides, [&](const planned_side& side) {
    return side.status == side_status::ok && (keeper_places.device || side.places.device);
  });
}

case_result planned_case::blank() const {
  return {.id = id, .oracle = oracle, .flops = flops, .threshold = threshold, .sides = {sides.begin(), sides.end()}};
}

plan make_plan(std::vector<planned_case> all, shard wanted) {
  const bool has_several_sweeps = !all.empty() && all.back().sweep_number > 0;
  plan made;
  std::size_t comparisons = 0;
  strings digests;
  std::map<std::string, std::string> code_by_name;
  for (auto& planned : all) {
    comparisons += std::ranges::count_if(planned.sides, [](const auto& side) { return !side.against.empty(); });
    digests.push_back(digest_of_case(planned));
    for (const auto& [name, file] : planned.input_files) {
      if (!contains(made.input_files[name], file)) { made.input_files[name].push_back(file); }
    }
    if (has_several_sweeps) { require_unambiguous(planned, code_by_name); }
    if (wanted.holds(digests.size() - 1)) {
      made.cases.push_back(std::move(planned));
    } else {
      made.elsewhere.push_back(std::move(planned.id));
    }
  }
  made.comparisons = std::max<std::size_t>(comparisons, 1);
  made.digest = digest_of(digests);
  return made;
}

}  // namespace kduel
