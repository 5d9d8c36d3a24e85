// A host workload, with which the whole tool runs where there is no GPU: the sum of the values under a limit.
#include <kduel/workload.hpp>

namespace {

void sum(kduel::problem& p, int n) {
  constexpr int limit = 500;
  const auto values = p.input<int>("values", n, [](kduel::rng& r) { return r.below(2 * limit); });
  const auto total = p.output<std::int64_t>("total", 1);

  p.reference([=](kduel::host h) {
    for (const int value : h[values]) { h[total][0] += value < limit ? value : 0; }
  });
  // One running total, in memory: every addition waits for the last.
  p.variant("in_memory", [=](kduel::host h) {
    volatile std::int64_t& running = h[total][0];
    running = 0;
    for (const int value : h[values]) {
      if (value < limit) { running = running + value; }
    }
  });
  // No branch and no store in the loop, so the compiler can use vector instructions.
  p.variant("masked", [=](kduel::host h) {
    std::int64_t running = 0;
    for (const int value : h[values]) { running += value & -static_cast<int>(value < limit); }
    h[total][0] = running;
  });
}

const kduel::workload registration{"sum", sum, kduel::axis{"n", {1 << 16}}.at_least(0)};

}  // namespace
