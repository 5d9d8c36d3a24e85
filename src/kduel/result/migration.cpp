#include <kduel/result/migration.hpp>

#include <sstream>

namespace kduel::version1 {

namespace {
/// Version 1 kept them in a notice: "missing shards: 2, 5 of 8".
std::optional<shard_gaps> gaps_in(const std::string& notice) {
  constexpr std::string_view start = "missing shards: ";
  if (!notice.starts_with(start)) { return std::nullopt; }
  std::istringstream words(notice.substr(start.size()));
  shard_gaps gaps;
  std::string after;
  for (int shard = 0; after != "of" && words >> shard >> after;) { gaps.missing.push_back(shard); }
  return words >> gaps.shards ? std::optional(gaps) : std::nullopt;
}
}  // namespace

void rename_members(json& summary) {
  if (!summary.contains("builds")) { return; }
  for (auto& unit : summary["builds"]) {
    for (auto& side : unit["sides"]) {
      if (!side.contains("limits_passed")) { continue; }
      json exceeded = std::move(side["limits_passed"]);
      side["limits_exceeded"] = std::move(exceeded);
    }
  }
}

void migrate(case_result& one) {
  one.launches_uncounted = true;
  // With no reference, a lone side was held against its own last launch and called "ok".
  const auto ran = [](const side_result& side) {
    return side.status != side_status::skipped && side.presence != presence::removed;
  };
  if (one.oracle == oracle::old_side && std::ranges::count_if(one.sides, ran) == 1) {
    side_result& lone = *std::ranges::find_if(one.sides, ran);
    lone.unchecked = lone.status == side_status::ok;
  }
}

void migrate(result& whole) {
  for (auto& one : whole.cases) {
    migrate(one);
    // It let a variant go without being asked to.
    for (const auto& side : one.sides) {
      whole.waivers.removed |= side.presence == presence::removed && side.status == side_status::skipped;
    }
  }
  std::erase_if(whole.notices, [&](const std::string& notice) {
    const auto gaps = gaps_in(notice);
    if (gaps) { whole.gaps = gaps; }
    return gaps.has_value();
  });
}

}  // namespace kduel::version1
