// One CUB call, for a duel between versions of CCCL. The sides differ only in "include": see
// configs/cccl_versions.json.
#include <kduel/workload.hpp>

#include <cub/device/device_scan.cuh>
#include <cub/version.cuh>

namespace {
void cub_scan(kduel::problem& p, int n) {
  const auto values = p.input<unsigned>("values", n, [](kduel::rng& r) { return r.bits(); });
  const auto sums = p.output<unsigned>("sums", n);

  p.reference([=](kduel::host h) {
    unsigned running = 0;
    for (int i = 0; i < n; ++i) { h[sums][i] = running += h[values][i]; }
  });
  p.variant("cub", [=](kduel::device d) {
    std::size_t bytes = 0;
    kduel::check(cub::DeviceScan::InclusiveSum(nullptr, bytes, d[values], d[sums], n, d.stream()));
    kduel::check(cub::DeviceScan::InclusiveSum(d.scratch(bytes), bytes, d[values], d[sums], n, d.stream()));
    d.note("cub_version", CUB_VERSION);
  });
}

const kduel::workload registration{"cub_scan", cub_scan, kduel::axis{"n", {1 << 24}}.at_least(1)};
}  // namespace
