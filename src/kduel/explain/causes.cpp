// A rule needs two things: the counters that mark its cause have moved, and by enough to account for the lost time.
// The costs in cycles are rough, and come from the planted regressions on an H100.
#include <kduel/explain/causes.hpp>

#include <kduel/explain/wording.hpp>

#include <algorithm>
#include <cmath>
#include <functional>

namespace kduel::explain {

namespace {
/// A figure is a member of `counters`, or a function of them.
struct two_kernels {
  const counters& fast;
  const counters& slow;

  [[nodiscard]] double growth(auto figure) const { return std::invoke(figure, slow) - std::invoke(figure, fast); }
  [[nodiscard]] double ratio(auto figure) const { return std::invoke(figure, slow) / std::invoke(figure, fast); }

  /// The part of the lost time that so many cycles of one multiprocessor make up.
  [[nodiscard]] double part_of_cycles(double cycles) const { return cycles / growth(&counters::sm_cycles); }

  /// The part that being `factor` times as slow makes up.
  [[nodiscard]] double part_of_factor(double factor) const {
    return std::log(factor) / std::log(ratio(&counters::cycles));
  }

  /// "779 million, against 98.0 million", with `unit` after the first.
  [[nodiscard]] std::string both(auto figure, std::string (*text)(double), std::string_view unit) const {
    return fmt::format("{} {}, against {}", text(std::invoke(figure, slow)), unit, text(std::invoke(figure, fast)));
  }
};

using finding = std::optional<cause>;

finding when(bool is_marked, double part, double least_part, std::string name, std::string evidence) {
  return is_marked && part >= least_part ? finding({std::move(name), std::move(evidence), std::min(part, 1.0)})
                                         : std::nullopt;
}

finding spills(const two_kernels& two) {
  const auto bytes = [](const counters& one) { return one.local_sectors() * sector_bytes; };
  return when(two.ratio(bytes) >= 1.5, two.part_of_cycles(two.growth(&counters::local_sectors)), 0.4,
              "spills to local memory",
              fmt::format("It moves {}. Registers ran out, or an array is indexed at run time.",
                          two.both(bytes, bytes_text, "through local memory")));
}

finding contended_global_atomics(const two_kernels& two) {
  const auto busiest = [](const counters& one) { return 100 * one.busiest_atomic_cycles / one.l2_cycles; };
  constexpr double cycles_each = 3;  // an atomic on the address of the one before it
  return when(
      two.slow.busiest_atomic_cycles >= 4 * two.slow.average_atomic_cycles,
      cycles_each * two.growth(&counters::busiest_atomic_cycles) / two.growth(&counters::l2_cycles), 0.6,
      "contended atomics",
      fmt::format("Its atomics crowd on a few addresses in global memory: one slice of L2 works on them for {}.",
                  two.both(busiest, percent_text, "of the time")));
}

/// The card serves colliding lanes one by one. Where the atomic is a retry loop, the losers go round again.
finding contended_shared_atomics(const two_kernels& two) {
  const double wavefronts = two.growth(&counters::shared_atomic_wavefronts);
  const bool collide = two.growth(&counters::atomic_conflicts) >= wavefronts / 2;
  const bool retry = two.ratio(&counters::shared_atomics) >= 1.5 && two.ratio(&counters::active_lanes) < 0.9;
  return when(collide || retry, 1.5 * two.part_of_cycles(wavefronts), 0.6, "contended atomics",
              collide ? fmt::format("Its atomics in shared memory meet on an address or a bank: {}.",
                                    two.both(&counters::atomic_conflicts, amount_text, "conflicts"))
                      : fmt::format("Its atomics in shared memory are retried: {}.",
                                    two.both(&counters::shared_atomics, amount_text, "atomic instructions")));
}

finding bank_conflicts(const two_kernels& two) {
  return when(two.ratio(&counters::bank_conflicts) >= 1.5, two.part_of_cycles(two.growth(&counters::bank_conflicts)),
              0.4, "bank conflicts",
              fmt::format("Its loads and stores in shared memory have {}.",
                          two.both(&counters::bank_conflicts, amount_text, "conflicts")));
}

/// `wastes_more` is for where the machine code shows what the counters alone cannot.
finding uncoalesced(const two_kernels& two, double counters::* requests, double counters::* sectors, double cycles_each,
                    std::string_view access, bool wastes_more = false) {
  const auto spread = [&](const counters& one) { return one.*sectors / one.*requests; };
  // Wider accesses take more sectors each too, but there are fewer of them, and the widest takes 16.
  const bool is_only_wider = two.ratio(requests) < 0.75 && spread(two.slow) < 17;
  return when(two.ratio(sectors) >= 1.5 && (wastes_more || (two.ratio(spread) >= 1.5 && !is_only_wider)),
              two.part_of_cycles(cycles_each * two.growth(sectors)), 0.3, fmt::format("uncoalesced {}s", access),
              fmt::format("A warp's {} in global memory touches {}, and all together touch {}.", access,
                          two.both(spread, mean_text, "sectors"), two.both(sectors, amount_text, "sectors")));
}

/// How many times more sectors the kernel's loads touch than its widest load needs.
double waste_in_loads(const counters& one) {
  double needed = unknown;
  for (const auto& [opcode, uses] : one.code.opcodes) {
    const auto has = [&text = opcode](const char* part) { return text.find(part) != std::string::npos; };
    if (opcode.starts_with("LDG")) {
      needed = std::fmax(needed, has(".256") ? 32 : has(".128") ? 16 : has(".64") ? 8 : 4);
    }
  }
  return std::max(one.load_sectors / one.load_requests / needed, 1.0);
}

finding uncoalesced_loads(const two_kernels& two) {
  return uncoalesced(two, &counters::load_requests, &counters::load_sectors, 2, "load",
                     two.ratio(waste_in_loads) >= 1.5);
}

finding uncoalesced_stores(const two_kernels& two) {
  return uncoalesced(two, &counters::store_requests, &counters::store_sectors, 4, "store");
}

finding idle_lanes(const two_kernels& two) {
  const double factor = std::min(1 / two.ratio(&counters::active_lanes), two.ratio(&counters::instructions));
  return when(factor >= 1.3, two.part_of_factor(factor), 0.3, "idle lanes (divergence)",
              fmt::format("An instruction runs on {}, and its warps execute {}.",
                          two.both(&counters::active_lanes, mean_text, "of a warp's 32 lanes"),
                          two.both(&counters::instructions, amount_text, "instructions")));
}

/// Fewer warps cost nothing while they still issue as many instructions a cycle.
finding lost_occupancy(const two_kernels& two) {
  const double fewer_warps = 1 / two.ratio(&counters::occupancy);
  const double slower_issue = two.ratio(&counters::cycles) / two.ratio(&counters::instructions);
  const double part = two.part_of_factor(std::min(fewer_warps, slower_issue));
  const auto busy = [](const counters& one) { return 100 * one.busy_share(); };
  if (volume(two.slow.grid) < two.slow.multiprocessors && two.ratio(busy) < 0.75) {
    return when(
        fewer_warps >= 1.3, part, 0.5, "lost occupancy, from too few blocks",
        fmt::format("It has {:.0f} blocks for {:.0f} multiprocessors, which are at work for {}.", volume(two.slow.grid),
                    two.slow.multiprocessors, two.both(busy, percent_text, "of the time")));
  }
  return when(fewer_warps >= 1.3, part, 0.5, "lost occupancy",
              fmt::format("It keeps {}, so fewer can hide each other's waits.",
                          two.both(&counters::occupancy, percent_text, "of the card's warps at work")));
}

finding more_instructions(const two_kernels& two) {
  const double factor = std::min(two.ratio(&counters::instructions), two.ratio(&counters::lane_instructions));
  const bool is_busy = two.slow.instructions / two.slow.sm_cycles() >= 1.5;  // of the 4 a cycle that can issue
  return when(factor >= 1.05 && is_busy, two.part_of_factor(factor), 0.6, "more instructions",
              fmt::format("Its warps execute {}.", two.both(&counters::instructions, amount_text, "instructions")));
}

finding more_traffic(const two_kernels& two) {
  const double peak_bytes_per_ns = two.slow.memory_khz * 2e-6 * two.slow.memory_bus_bits / 8;
  const bool is_busy = two.slow.memory_bytes / two.slow.nanoseconds >= 0.4 * peak_bytes_per_ns;
  const double factor = two.ratio(&counters::memory_bytes);
  return when(
      factor >= 1.1 && is_busy, two.part_of_factor(factor), 0.6, "more memory traffic",
      fmt::format("It moves {}.", two.both(&counters::memory_bytes, bytes_text, "to and from the GPU's memory")));
}
}  // namespace

std::vector<cause> likely_causes(const counters& fast, const counters& slow) {
  const two_kernels two{fast, slow};
  std::vector<cause> causes;
  const auto apply = [&](std::initializer_list<finding (*)(const two_kernels&)> rules) {
    for (const auto rule : rules) {
      if (auto found = rule(two)) { causes.push_back(std::move(*found)); }
    }
  };
  if (!(two.ratio(&counters::cycles) > 1.01)) { return causes; }
  apply({spills, contended_global_atomics, contended_shared_atomics, bank_conflicts, uncoalesced_loads,
         uncoalesced_stores, idle_lanes});
  // Each of those adds instructions or traffic too, which is then only its symptom.
  if (causes.empty()) { apply({more_instructions, more_traffic}); }
  apply({lost_occupancy});
  std::ranges::stable_sort(causes, std::greater{}, &cause::part);
  return causes;
}

}  // namespace kduel::explain
