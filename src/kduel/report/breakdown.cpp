#include <kduel/report/breakdown.hpp>

#include <kduel/report/kernel_names.hpp>
#include <kduel/report/wording.hpp>

#include <cmath>
#include <numeric>

namespace kduel::report {

namespace {
constexpr std::size_t most_culprits = 3;
constexpr double least_part = 0.2;  // of the difference, for a culprit

/// The usual gap between two kernels is about a microsecond.
constexpr double least_wait_s = 3e-6;

std::string extent_text(const extent& size) {
  const auto used = size[2] != 1 ? 3 : size[1] != 1 ? 2 : 1;
  return fmt::format("{}", fmt::join(size.begin(), size.begin() + used, "x"));
}

strings changes_of(const work_pair& pair, const std::map<std::string_view, std::string>& names) {
  if (!pair.before || !pair.after) {
    const launched_work& lone = pair.latest();
    strings facts{pair.after ? "new" : "gone"};
    if (lone.count > 1) { facts.push_back(fmt::format("{} times", lone.count)); }
    if (lone.kind != work_kind::kernel) { facts.push_back(bytes_text(static_cast<double>(lone.bytes))); }
    return facts;
  }
  strings changes;
  if (pair.before->name != pair.after->name) { changes.push_back("was " + names.at(pair.before->name)); }
  const auto compare = [&](std::string_view what, auto text_of) {
    const std::string was = text_of(*pair.before);
    const std::string is = text_of(*pair.after);
    if (was != is) { changes.push_back(fmt::format("{} {} to {}", what, was, is)); }
  };
  using work = const launched_work&;
  compare("launches", [](work one) { return std::to_string(one.count); });
  compare("size", [](work one) { return bytes_text(static_cast<double>(one.bytes)); });
  compare("grid", [](work one) { return extent_text(one.grid); });
  compare("block", [](work one) { return extent_text(one.block); });
  compare("registers", [](work one) { return std::to_string(one.registers); });
  compare("shared memory", [](work one) { return bytes_text(static_cast<double>(one.shared_bytes)); });
  compare("occupancy", [](work one) { return fmt::format("{:.0f}%", 100 * one.occupancy); });
  return changes;
}

double total(const launched_list& list, double launched_work::* part) {
  return std::accumulate(list.begin(), list.end(), 0.0, [&](double sum, const auto& work) { return sum + work.*part; });
}

double busy_time(const launched_list& list) {
  return total(list, &launched_work::median_s) - total(list, &launched_work::overlap_s);
}

/// A time from the call also has the waits before the first work and after the last, which no trace shows.
share idle_time(const launched_list& before, const launched_list& after, const row& compared, bool from_call) {
  if (!from_call) { return {idle_name, total(before, &launched_work::idle_s), total(after, &launched_work::idle_s)}; }
  const double old_s = *compared.old_s() - busy_time(before);
  const double new_s = *compared.new_s() - busy_time(after);
  const double excess_s = std::min({old_s, new_s, 0.0});  // tracing lengthens a kernel of many blocks, on both sides
  return {idle_name, old_s - excess_s, new_s - excess_s};
}

/// Names the gap that changed most, if it makes up much of the change in idle time.
void place_gap(share& idle, const std::vector<share>& shares, const row& compared, bool from_call) {
  const double sign = idle.growth_s() < 0 ? -1 : 1;
  const auto gap_change_s = [&](const share& one) {
    return sign * ((one.work->after ? one.work->after->idle_s : 0) - (one.work->before ? one.work->before->idle_s : 0));
  };
  const share& widest = *std::ranges::max_element(shares, {}, gap_change_s);
  if (std::abs(idle.growth_s()) < least_wait_s) { return; }
  if (gap_change_s(widest) > sign * idle.growth_s() / 4) {
    idle.changes.push_back("before " + widest.name);
  } else if (from_call) {
    idle.changes.emplace_back("before the first work or after the last");
  }
  if (from_call && sign > 0 && compared.side->from_call) { idle.changes.emplace_back("waiting for the host"); }
}

std::vector<std::size_t> culprits_of(const breakdown& parts) {
  const auto part_of = [&](std::size_t at) { return parts.shares[at].growth_s() / parts.growth_s; };
  std::vector<std::size_t> order(parts.shares.size());
  std::iota(order.begin(), order.end(), 0);
  // A side that is timed by events has few traced launches, and they may not be like the rest.
  const double traced = std::transform_reduce(order.begin(), order.end(), 0.0, std::plus{}, part_of);
  if (!(traced > 0.5 && traced < 2)) { return {}; }
  std::erase_if(order, [&](std::size_t at) { return part_of(at) < least_part; });
  std::ranges::stable_sort(order, std::greater{}, part_of);
  order.resize(std::min(order.size(), most_culprits));
  return order;
}
}  // namespace

breakdown breakdown_of(const row& compared) {
  if (compared.compared == nullptr || !compared.old_s() || !compared.new_s()) { return {}; }
  const launched_list& before =
      compared.old_side() != nullptr ? compared.old_side()->launched : compared.compared->old_launched;
  const launched_list& after = compared.side->launched;
  if (before.empty() || after.empty()) { return {}; }

  std::set<std::string_view> full_names;
  for (const auto* list : {&before, &after}) {
    for (const auto& work : *list) { full_names.insert(work.name); }
  }
  const auto names = short_names(full_names);
  breakdown parts{.growth_s = *compared.new_s() - *compared.old_s()};
  for (const auto& pair : pair_work(before, after)) {
    parts.shares.push_back({names.at(pair.latest().name), pair.old_s(), pair.new_s(), changes_of(pair, names), pair});
  }

  const bool from_call = compared.compared->from_call || compared.side->from_call;
  share idle = idle_time(before, after, compared, from_call);
  place_gap(idle, parts.shares, compared, from_call);
  share overlap{"overlap", -total(before, &launched_work::overlap_s), -total(after, &launched_work::overlap_s)};
  if (overlap.growth_s() > 0) { overlap.changes = {"less work runs at the same time"}; }
  for (const share& rest : {idle, overlap}) {
    if (rest.old_s != 0 || rest.new_s != 0) { parts.shares.push_back(rest); }
  }
  const verdict found = compared.compared->verdict;
  if (found == verdict::slower || found == verdict::faster) { parts.culprits = culprits_of(parts); }
  return parts;
}

}  // namespace kduel::report
