// Device variants that go wrong on purpose, for the end-to-end tests.
#include <kduel/workload.hpp>

#include <chrono>
#include <memory>

namespace {

/// out = in + offset, after a wait that makes it long enough to be caught running.
__global__ void shift(const int* in, int* out, int count, int offset, long long wait_cycles) {
  for (const long long start = clock64(); clock64() - start < wait_cycles;) {}
  for (int i = threadIdx.x; i < count; i += blockDim.x) { out[i] = in[i] + offset; }
}

__global__ void shift_unless_done(const int* in, int* out, int count, long long wait_cycles) {
  if (out[count - 1] == in[count - 1] + 1) { return; }
  for (const long long start = clock64(); clock64() - start < wait_cycles;) {}
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += blockDim.x) { out[i] = in[i] + 1; }
}

/// Waits only when it has not seen these inputs before.
__global__ void wait_if_new(const int* in, int* seen, long long wait_cycles) {
  const int mark = 1 + in[0] * 1000 + in[1];
  for (const long long start = clock64(); *seen != mark && clock64() - start < wait_cycles;) {}
  *seen = mark;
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

  p.variant("waits_for_other_stream", [=](kduel::device d) {
    right(d, side_stream(), d[out]);
    kduel::check(cudaStreamSynchronize(side_stream()));
  });
  p.variant("in_a_graph", [=, graph = cudaGraphExec_t{}](kduel::device d) mutable {
    if (graph == nullptr) {
      cudaGraph_t captured = nullptr;
      kduel::check(cudaStreamBeginCapture(d.stream(), cudaStreamCaptureModeGlobal));
      right(d, d.stream(), d[out]);
      kduel::check(cudaStreamEndCapture(d.stream(), &captured));
      kduel::check(cudaGraphInstantiate(&graph, captured));
    }
    kduel::check(cudaGraphLaunch(graph, d.stream()));
  });
  p.variant("among_idle_streams", [=](kduel::device d) {
    static cudaStream_t idle[32] = {};
    for (cudaStream_t& stream : idle) {
      if (stream != nullptr) { continue; }
      kduel::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
      shift<<<1, 1, 0, stream>>>(d[in], d[out], 0, 0, 0);
    }
    right(d, d.stream(), d[out]);
  });
  p.variant("queues_slowly", [=](kduel::device d) {
    shift<<<1, 1, 0, d.stream()>>>(d[in], d[out], 0, 0, 0);
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
    while (std::chrono::steady_clock::now() < end) {}
    right(d, d.stream(), d[out]);
  });
  p.variant("returns_if_done",
            [=](kduel::device d) { shift_unless_done<<<1, 256, 0, d.stream()>>>(d[in], d[out], n, wait_cycles); });
  p.variant("remembers", [=](kduel::device d) {
    wait_if_new<<<1, 1, 0, d.stream()>>>(d[in], d.state<int>(1), wait_cycles);
    shift<<<1, 256, 0, d.stream()>>>(d[in], d[out], n, 1, 0);
  });

  p.variant("seldom_wrong", [=, launches = 0](kduel::device d) mutable {
    shift<<<1, 256, 0, d.stream()>>>(d[in], d[out], n, ++launches == 20 ? 2 : 1, 0);
  });
  p.variant("overruns_state", [=](kduel::device d) {
    right(d, d.stream(), d[out]);
    scribble(d, d.state<int>(5) + 5);
  });
  p.variant("writes_far_away", [=](kduel::device d) {
    right(d, d.stream(), d[out]);
    scribble(d, d[out] + n + 250'000);
  });
  p.variant("copies_one_too_many",
            [=](kduel::device d) { shift<<<1, 256, 0, d.stream()>>>(d[in], d[out], n + 1, 1, 0); });
  p.variant("reads_one_too_many", [=](kduel::device d) {
    right(d, d.stream(), d[out]);
    shift<<<1, 1, 0, d.stream()>>>(d[in] + n, d.scratch<int>(1), 1, 1, 0);
  });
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

__global__ void look_up(const int* table, int size, int* sums) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  kduel::rng places(1, thread);
  int sum = 0;
  for (int i = 0; i < 128; ++i) { sum += table[places.below(size)]; }
  sums[thread] = sum;
}

/// The table fits in L1 only until a side gives that memory away.
void settings(kduel::problem& p) {
  const auto table = p.input<int>("table", 30'000, [](kduel::rng& r) { return r.below(100); });
  const auto sums = p.output<int>("sums", 1024 * 256);
  const auto launch = [=](kduel::device d) { look_up<<<1024, 256, 0, d.stream()>>>(d[table], 30'000, d[sums]); };
  p.variant("plain", launch);
  p.variant("prefers_shared", launch).setup([](kduel::device) {
    kduel::check(cudaDeviceSetCacheConfig(cudaFuncCachePreferShared));
  });
}

__global__ void double_each(const int* in, int* out) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  out[i] = 2 * in[i];
}

/// Blocks so short that tracing them would show.
void short_blocks(kduel::problem& p, std::size_t blocks) {
  const auto in =
      p.input<int>("in", blocks * 256, kduel::on_device{[] __device__(kduel::rng & r) { return r.below(9); }});
  const auto out = p.output<int>("out", blocks * 256);
  p.variant("doubles", [=](kduel::device d) { double_each<<<blocks, 256, 0, d.stream()>>>(d[in], d[out]); });
}

const kduel::workload second{"settings", settings};
const kduel::workload third{"short_blocks", short_blocks, kduel::axis{"blocks", {1 << 20}}};
const kduel::workload registration{"faults", faults, kduel::axis{"n", {999}}, kduel::axis{"wait_cycles", {0}},
                                   kduel::axis{"ballast", {0}}};

}  // namespace
