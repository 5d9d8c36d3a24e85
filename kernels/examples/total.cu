// The total of many small numbers, with one number a thread and with sixteen.
#include <kduel/workload.hpp>

namespace {
__global__ void add_up(const int* values, int n, int* total) {
  int mine = 0;
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) { mine += values[i]; }
  atomicAdd(total, mine);
}

void describe(kduel::problem& p, int n) {
  const auto values = p.input<int>("values", n, [](kduel::rng& r) { return r.below(10); });
  const auto total = p.output<int>("total", 1);

  p.reference([=](kduel::host h) {
    for (const int value : h[values]) { h[total][0] += value; }
  });
  const auto launch = [=](kduel::device d, int per_thread) {
    kduel::check(cudaMemsetAsync(d[total], 0, sizeof(int), d.stream()));
    add_up<<<(n - 1) / (256 * per_thread) + 1, 256, 0, d.stream()>>>(d[values], n, d[total]);
  };
  p.variant("one_each", [=](kduel::device d) { launch(d, 1); });
  p.variant("sixteen_each", [=](kduel::device d) { launch(d, 16); });
}

const kduel::workload registration{"total", describe, kduel::axis{"n", {1 << 20}}.between(1, 2e8)};
}  // namespace
