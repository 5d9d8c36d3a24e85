#include <kduel/measure/launch_log.hpp>

#include <kduel/stats/order.hpp>

#include <cmath>
#include <map>

namespace kduel {

namespace {
/// More would hardly move a median.
constexpr std::size_t most_launches = 63;

double seconds_between(std::uint64_t start_ns, std::uint64_t end_ns) {
  return end_ns > start_ns ? static_cast<double>(end_ns - start_ns) * 1e-9 : 0;
}

/// Work on several streams starts in no fixed order, so launches are matched by name.
using work_by_name = std::multimap<std::string_view, const launched_work*>;

work_by_name by_name(const launched_list& launch) {
  work_by_name sorted;
  for (const auto& work : launch) { sorted.emplace(work.name, &work); }
  return sorted;
}
}  // namespace

void launch_log::add(std::span<const activity_record> records) {
  if (records.empty() || launches_.size() == most_launches) { return; }
  struct first_of_name {
    std::size_t position = 0;
    double longest_s = -1;
  };
  std::map<std::string_view, first_of_name> seen;
  launched_list& listed = launches_.emplace_back();
  std::uint64_t busy_until = records.front().start_ns;
  for (const auto& record : records) {
    if (records.size() <= most_listed) { seen.clear(); }
    const auto [entry, is_new] = seen.try_emplace(record.name, first_of_name{listed.size()});
    if (is_new) { listed.push_back({{}, std::string(record.name), 0}); }
    launched_work& work = listed[entry->second.position];
    const double seconds = seconds_between(record.start_ns, record.end_ns);
    if (seconds > entry->second.longest_s) {
      entry->second.longest_s = seconds;
      static_cast<work_shape&>(work) = record.shape;
    }
    ++work.count;
    work.median_s += seconds;
    work.idle_s += seconds_between(busy_until, record.start_ns);
    work.overlap_s += seconds_between(record.start_ns, std::min(busy_until, record.end_ns));
    busy_until = std::max(busy_until, record.end_ns);
  }
}

launched_list launch_log::typical() const {
  std::map<std::vector<std::string_view>, std::vector<const launched_list*>> alike;
  for (const auto& launch : launches_) {
    std::vector<std::string_view> names;
    for (const auto& [name, work] : by_name(launch)) { names.push_back(name); }
    alike[names].push_back(&launch);
  }
  if (alike.empty()) { return {}; }
  const auto& usual = std::ranges::max_element(alike, {}, [](const auto& one) { return one.second.size(); })->second;

  launched_list typical = *usual.front();
  for (const auto part : {&launched_work::median_s, &launched_work::idle_s, &launched_work::overlap_s}) {
    std::vector<std::vector<double>> times(typical.size());
    const work_by_name places = by_name(typical);
    for (const launched_list* launch : usual) {
      auto place = places.begin();
      for (const auto& [name, work] : by_name(*launch)) {
        times[(place++)->second - typical.data()].push_back(work->*part);
      }
    }
    for (std::size_t i = 0; i < typical.size(); ++i) { typical[i].*part = std::round(median(times[i]) * 1e9) / 1e9; }
  }
  return typical;
}

}  // namespace kduel
