// Device variants that go wrong on purpose, for the end-to-end tests.
#include <kduel/workload.hpp>

#include <memory>

namespace {

/// out = in + offset, after a wait that makes it long enough to be caught running.
__global__ void shift(const int* in, int* out, int count, int offset, long long wait_cycles) {
  for (const long long start = clock64(); clock64() - start < wait_cycles;) {}
  for (int i = threadIdx.x; i < count; i += blockDim.x) { out[i] = in[i] + offset; }
}

cudaStream_t side_stream() {
  static cudaStream_t stream = nullptr;
  if (stream == nullptr) { kduel::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)); }
  return stream;
}

void faults(kduel::problem& p, int n, long long wait_cycles, std::size_t ballast) {
  const auto in = p.input<int>("in", n, [](kduel::rng& r) { return r.below(1000); });
  const auto out = p.output<int>("out", n);
  p.input<char>("ballast", ballast, kduel::on_device{[] __device__(kduel::rng&) { return 0; }});
  p.reference([=](kduel::host h) {
    for (int i = 0; i < n; ++i) { h[out][i] = h[in][i] + 1; }
  });

  const auto right = [=](kduel::device d, cudaStream_t stream, int* to) {
    shift<<<1, 256, 0, stream>>>(d[in], to, n, 1, wait_cycles);
  };
  const auto scribble = [=](kduel::device d, int* at) { shift<<<1, 1, 0, d.stream()>>>(d[in], at, 1, 7, 0); };
  p.variant("right", [=](kduel::device d) { right(d, d.stream(), d[out]); });
  p.variant("on_host", [=](kduel::host h) {
    for (int i = 0; i < n; ++i) { h[out][i] = h[in][i] + 1; }
  });
  p.variant("synchronises", [=](kduel::device d) {
    int* own = nullptr;
    kduel::check(cudaMalloc(&own, n * sizeof(int)));
    right(d, d.stream(), own);
    kduel::check(cudaDeviceSynchronize());
    kduel::check(cudaMemcpyAsync(d[out], own, n * sizeof(int), cudaMemcpyDeviceToDevice, d.stream()));
    kduel::check(cudaFree(own));
  });
  p.variant("forks_and_joins", [=](kduel::device d) {
    static cudaEvent_t event = nullptr;
    if (event == nullptr) { kduel::check(cudaEventCreate(&event)); }
    kduel::check(cudaEventRecord(event, d.stream()));
    kduel::check(cudaStreamWaitEvent(side_stream(), event));
    right(d, side_stream(), d[out]);
    kduel::check(cudaEventRecord(event, side_stream()));
    kduel::check(cudaStreamWaitEvent(d.stream(), event));
  });

  const auto collect = [=](kduel::device d) {
    kduel::check(cudaMemcpyAsync(d[out], d.state<int>(n), n * sizeof(int), cudaMemcpyDeviceToDevice, d.stream()));
  };
  p.variant("collected", [=](kduel::device d) { right(d, d.stream(), d.state<int>(n)); }).collect(collect);
  p.variant("collected_from_other_stream", [=](kduel::device d) {
     right(d, side_stream(), d.state<int>(n));
   }).collect(collect);
  p.variant("other_stream", [=](kduel::device d) { right(d, side_stream(), d[out]); });
  p.variant("default_stream", [=](kduel::device d) { right(d, nullptr, d[out]); });

  p.variant("off_by_one", [=](kduel::device d) { shift<<<1, 256, 0, d.stream()>>>(d[in], d[out], n, 2, 0); });
  p.variant("writes_nothing", [](kduel::device) {});
  p.variant("overruns", [=](kduel::device d) {
    right(d, d.stream(), d[out]);
    scribble(d, d[out] + n);
  });
  p.variant("overruns_scratch", [=](kduel::device d) {
    right(d, d.stream(), d[out]);
    scribble(d, d.scratch<int>(5) + 5);
  });
  p.variant("changes_input", [=](kduel::device d) {
    right(d, d.stream(), d[out]);
    scribble(d, const_cast<int*>(d[in]));
  });
  p.variant("replays", [=, known = std::make_shared<bool>(false)](kduel::device d) {
    int* answer = d.state<int>(n);
    if (!std::exchange(*known, true)) { right(d, d.stream(), answer); }
    kduel::check(cudaMemcpyAsync(d[out], answer, n * sizeof(int), cudaMemcpyDeviceToDevice, d.stream()));
  });

  p.variant("illegal_at_1000", [=](kduel::device d) { right(d, d.stream(), n == 1000 ? nullptr : d[out]); });
  p.variant("bad_launch", [=](kduel::device d) { shift<<<1, 4096, 0, d.stream()>>>(d[in], d[out], n, 1, 0); });
  p.variant("takes_seconds",
            [=](kduel::device d) { shift<<<1, 256, 0, d.stream()>>>(d[in], d[out], n, 1, 3'000'000'000); });
}

const kduel::workload registration{"faults", faults, kduel::axis{"n", {999}}, kduel::axis{"wait_cycles", {0}},
                                   kduel::axis{"ballast", {0}}};

}  // namespace
