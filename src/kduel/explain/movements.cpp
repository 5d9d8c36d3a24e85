#include <kduel/explain/movements.hpp>

#include <kduel/explain/wording.hpp>

#include <algorithm>
#include <cmath>
#include <functional>

namespace kduel::explain {

namespace {
constexpr double least_factor = 1.15;
constexpr std::size_t most_stalls = 2;

class ranking {
 public:
  ranking(const counters& before, const counters& after) : before_(before), after_(after) {}

  /// `slight` is an amount that would make no difference, so that 3 to 30 does not outrank a million to five.
  void add(std::string counter, auto figure, std::string (*text)(double), double slight) {
    const double was = std::invoke(figure, before_);
    const double is = std::invoke(figure, after_);
    const double distance = std::abs(std::log((is + slight) / (was + slight)));
    if (distance >= std::log(least_factor) && std::isfinite(distance)) {
      moved_.push_back({std::move(counter), text(was), text(is), distance});
    }
  }

  std::vector<movement> take(std::size_t most) {
    std::ranges::stable_sort(moved_, std::greater{}, &movement::distance);
    moved_.resize(std::min(moved_.size(), most));
    return std::move(moved_);
  }

 private:
  const counters& before_;
  const counters& after_;
  std::vector<movement> moved_;
};

std::vector<movement> stalls_that_moved(const counters& before, const counters& after) {
  double longest = 1;
  for (const counters* one : {&before, &after}) {
    for (const auto& [reason, cycles] : one->stalls) { longest = std::max(longest, cycles); }
  }
  ranking stalls(before, after);
  for (const auto& entry : after.stalls) {
    const std::string& reason = entry.first;
    const auto cycles = [&](const counters& one) {
      return one.stalls.contains(reason) ? one.stalls.at(reason) : unknown;
    };
    stalls.add("cycles an instruction waits for " + reason, cycles, mean_text, longest / 4);
  }
  return stalls.take(most_stalls);
}
}  // namespace

std::vector<movement> movements_of(const counters& before, const counters& after) {
  using one = const counters&;
  const double few = std::max(before.sm_cycles(), after.sm_cycles()) / 200;
  const double few_bytes = few * sector_bytes;
  ranking all(before, after);
  all.add("bytes to and from memory", &counters::memory_bytes, bytes_text, few_bytes);
  all.add("bytes through L2", [](one k) { return k.l2_sectors * sector_bytes; }, bytes_text, few_bytes);
  all.add("bytes through local memory", [](one k) { return k.local_sectors() * sector_bytes; }, bytes_text, few_bytes);
  all.add("sectors loaded", &counters::load_sectors, amount_text, 4 * few);
  all.add("L1 hit rate", &counters::l1_hit_rate, percent_text, 50);
  all.add("L2 hit rate", &counters::l2_hit_rate, percent_text, 50);
  if (std::max(before.load_sectors, after.load_sectors) > few) {
    all.add("sectors a load", [](one k) { return k.load_sectors / k.load_requests; }, mean_text, 0);
  }
  if (std::max(before.store_sectors, after.store_sectors) > few) {
    all.add("sectors a store", [](one k) { return k.store_sectors / k.store_requests; }, mean_text, 0);
  }
  all.add("bank conflicts", &counters::bank_conflicts, amount_text, few);
  all.add("conflicts of shared atomics", &counters::atomic_conflicts, amount_text, few);
  all.add("shared atomic instructions", &counters::shared_atomics, amount_text, few);
  all.add("sectors of global atomics", [](one k) { return k.atomic_sectors + k.reduction_sectors; }, amount_text, few);
  all.add("active lanes of 32", &counters::active_lanes, mean_text, 0);
  all.add("instructions executed", &counters::instructions, amount_text, few);
  all.add("float64 instructions executed", &counters::fp64_instructions, amount_text, few);
  all.add("achieved occupancy", &counters::occupancy, percent_text, 2);
  // A stall says where the time shows, and the other counters why, so they come first.
  std::vector<movement> moved = all.take(6);
  std::ranges::move(stalls_that_moved(before, after), std::back_inserter(moved));
  return moved;
}

}  // namespace kduel::explain
