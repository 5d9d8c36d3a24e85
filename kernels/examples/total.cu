// The total of many small numbers, with one atomic a thread and with one a warp.
#include <kduel/workload.hpp>

namespace {
template <bool PerWarp>
__global__ void add_up(const int* values, int n, int* total) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int mine = i < n ? values[i] : 0;
  for (int lanes = 16; PerWarp && lanes > 0; lanes /= 2) { mine += __shfl_xor_sync(~0U, mine, lanes); }
  if (PerWarp ? threadIdx.x % 32 == 0 : mine != 0) { atomicAdd(total, mine); }
}

void describe(kduel::problem& p, int n) {
  const auto values = p.input<int>("values", n, [](kduel::rng& r) { return r.below(10); });
  const auto total = p.output<int>("total", 1);

  p.reference([=](kduel::host h) {
    for (const int value : h[values]) { h[total][0] += value; }
  });
  const auto launch = [=](kduel::device d, auto kernel) {
    kduel::check(cudaMemsetAsync(d[total], 0, sizeof(int), d.stream()));
    kernel<<<(n + 255) / 256, 256, 0, d.stream()>>>(d[values], n, d[total]);
  };
  p.variant("atomics", [=](kduel::device d) { launch(d, add_up<false>); });
  p.variant("per_warp", [=](kduel::device d) { launch(d, add_up<true>); });
}

const kduel::workload registration{"total", describe, kduel::axis{"n", {1 << 20}}.between(1, 2e8)};
}  // namespace
