#include <kduel/gpu/devices.hpp>

#include <kduel/base/text.hpp>
#include <kduel/gpu/kernels.hpp>
#include <kduel/workload/errors.hpp>

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <algorithm>

namespace kduel::gpu {

namespace {
/// A variant that synchronises waits this long for a hold that cannot be released. That time is not counted.
constexpr std::uint64_t hold_limit_ns = 500'000;

/// Long enough for a short kernel on another stream to start and finish.
constexpr double stray_work_wait_s = 100e-6;

void wait_for(double seconds) {
  for (const double end = seconds_now() + seconds; seconds_now() < end;) {}
}

// A machine lasts as long as its worker, so its stream, events and pinned word are left to the process's exit.
class gpu_machine final : public machine {
 public:
  explicit gpu_machine(int device) {
    check(cudaSetDevice(device));
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    check(cudaEventCreate(&start_));
    check(cudaEventCreate(&stop_));
    void* pinned = nullptr;
    check(cudaHostAlloc(&pinned, sizeof *released_, cudaHostAllocMapped));
    released_ = static_cast<std::uint32_t*>(pinned);
    *released_ = 0;

    int cache_bytes = 0;
    int persisting_bytes = 0;
    check(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, device));
    check(cudaDeviceGetAttribute(&persisting_bytes, cudaDevAttrMaxPersistingL2CacheSize, device));
    has_persisting_lines_ = persisting_bytes > 0;
    flush_bytes_ = 2 * static_cast<std::size_t>(cache_bytes);
    flush_ = allocate(flush_bytes_);
    fill(flush_.get(), flush_bytes_, 1);

    // Loads each kernel now: lazy loading would wait for the stream while the stream is being held.
    const region some{flush_.get(), 256};
    fingerprints({&some, 1});
    event_step_s_ = measure_event_step();
  }

  std::shared_ptr<std::byte> allocate(std::size_t bytes) override {
    void* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      std::size_t free = 0;
      std::size_t total = 0;
      check(cudaMemGetInfo(&free, &total));
      const auto text = [](std::size_t count) { return bytes_text(static_cast<double>(count)); };
      throw out_of_memory(fmt::format("too little GPU memory: {} more is needed, and {} of {} is free", text(bytes),
                                      text(free), text(total)));
    }
    check(status);
    return {static_cast<std::byte*>(memory), cudaFree};
  }

  void fill(std::byte* first, std::size_t bytes, std::uint8_t pattern) override {
    check(cudaMemsetAsync(first, pattern, bytes, stream_));
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    if (bytes > 0) { check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_)); }
    check(cudaStreamSynchronize(stream_));
  }

  std::vector<std::uint64_t> fingerprints(regions memory) override {
    clear_sums(memory.size());
    queue_fingerprints(memory, 0);
    return read_sums(memory.size());
  }

  void finish() override { check(cudaDeviceSynchronize()); }

  CUstream_st* stream() override { return stream_; }

  double time(const action& launch, timing_mode mode) override {
    finish();
    if (mode.cache == cache_mode::cold) { flush_cache(); }
    double seconds = 0;
    if (mode.timer == timer_mode::wall) {
      finish();
      const double start = seconds_now();
      launch();
      finish();
      seconds = seconds_now() - start;
    } else {
      seconds = time_by_events(launch);
    }
    forget_access_policy();
    return seconds;
  }

  double timer_step(timing_mode mode) override {
    return mode.timer == timer_mode::wall ? host_timer_step() : event_step_s_;
  }

  bool writes_while_timed(const action& launch, regions written, timing_mode mode) override {
    if (mode.timer == timer_mode::wall) {
      time(launch, mode);
      return true;
    }
    // Fingerprints from before the hold, at its end, at the stop event, and once the whole device is idle.
    const std::size_t count = written.size();
    clear_sums(4 * count);
    queue_fingerprints(written, 0);
    finish();
    // The hold must also cover the time that queueing the fingerprints takes.
    while_held(hold_limit_ns * (2 + count / 16), [&] {
      queue_fingerprints(written, count);
      launch();
      queue_fingerprints(written, 2 * count);
      wait_for(stray_work_wait_s);
    });
    finish();
    forget_access_policy();
    queue_fingerprints(written, 3 * count);
    const auto sums = read_sums(4 * count);
    const auto moment = [&](std::size_t number) { return std::span(sums).subspan(number * count, count); };
    return std::ranges::equal(moment(0), moment(1)) && std::ranges::equal(moment(2), moment(3));
  }

  void launch_behind_mask(const action& launch, regions inputs) override {
    const auto flip_all = [&] {
      for (const region& one : inputs) { flip_low_bits(stream_, one); }
    };
    flip_all();
    finish();
    while_held(hold_limit_ns * (2 + inputs.size() / 16), [&] {
      flip_all();
      launch();
      wait_for(stray_work_wait_s);
    });
  }

  bool outlasts_timer(const action& launch) override {
    finish();
    launch();
    check(cudaStreamSynchronize(stream_));
    const double stopped = seconds_now();
    finish();
    constexpr double idle_synchronisation_s = 30e-6;
    return seconds_now() - stopped > idle_synchronisation_s;
  }

  void stream_through(regions read, regions written) override { gpu::stream_through(stream_, read, written); }

 private:
  /// What `enqueue` puts on the stream then runs back to back, with no wait for the host in between.
  template <class Enqueue>
  void while_held(std::uint64_t limit_ns, Enqueue enqueue) {
    hold(stream_, released_, ++ticket_, limit_ns);
    enqueue();
    *released_ = ticket_;
  }

  double time_by_events(const action& launch) {
    while_held(hold_limit_ns, [&] {
      check(cudaEventRecord(start_, stream_));
      launch();
      check(cudaEventRecord(stop_, stream_));
    });
    check(cudaEventSynchronize(stop_));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_, stop_));
    return milliseconds * 1e-3;
  }

  /// By reading: writing would leave dirty lines for the timed kernel to pay for.
  void flush_cache() {
    if (has_persisting_lines_) { check(cudaCtxResetPersistingL2Cache()); }
    read_into_cache(stream_, {flush_.get(), flush_bytes_});
  }

  /// A cache window that one side set on the stream must not help or harm the next.
  void forget_access_policy() {
    const cudaStreamAttrValue none{};
    if (has_persisting_lines_) { check(cudaStreamSetAttribute(stream_, cudaStreamAttributeAccessPolicyWindow, &none)); }
  }

  /// The timer's tick, or the jitter of an empty launch if that is more. An H100 ticks every 32 ns, but notices the end
  /// of a kernel only every 170 ns, which is 4% of a short one.
  double measure_event_step() {
    const auto sorted_times = [&](std::int64_t cycles_apart) {
      std::vector<double> times(80);
      for (std::size_t i = 0; i < times.size(); ++i) {
        times[i] = time_by_events([&] { spin(stream_, static_cast<std::int64_t>(i) * cycles_apart); });
      }
      std::ranges::sort(times);
      return times;
    };
    const auto spread_out = sorted_times(75);
    double tick = spread_out.back();
    for (std::size_t i = 1; i < spread_out.size(); ++i) {
      const double gap = spread_out[i] - spread_out[i - 1];
      if (gap > 1e-9) { tick = std::min(tick, gap); }
    }
    const auto alike = sorted_times(0);
    constexpr double most_jitter = 500e-9;  // more is a disturbance, and no property of the timer
    return std::max(tick, std::min(alike[alike.size() - 5] - alike[4], most_jitter));
  }

  void clear_sums(std::size_t count) {
    if (count > sum_capacity_) {
      sum_capacity_ = 2 * count;
      sums_ = allocate(sum_capacity_ * sizeof(std::uint64_t));
    }
    if (count > 0) { fill(sums_.get(), count * sizeof(std::uint64_t), 0); }
  }

  void queue_fingerprints(regions memory, std::size_t first_sum) {
    auto* sum = reinterpret_cast<std::uint64_t*>(sums_.get()) + first_sum;
    for (const region& one : memory) { add_fingerprint(stream_, one, sum++); }
  }

  std::vector<std::uint64_t> read_sums(std::size_t count) {
    std::vector<std::uint64_t> sums(count);
    copy(sums.data(), sums_.get(), count * sizeof(std::uint64_t));
    return sums;
  }

  cudaStream_t stream_ = nullptr;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
  volatile std::uint32_t* released_ = nullptr;
  std::uint32_t ticket_ = 0;
  bool has_persisting_lines_ = false;
  std::shared_ptr<std::byte> flush_;
  std::size_t flush_bytes_ = 0;
  std::shared_ptr<std::byte> sums_;
  std::size_t sum_capacity_ = 0;
  double event_step_s_ = 0;
};
}  // namespace

std::unique_ptr<machine> make_machine(int device) { return std::make_unique<gpu_machine>(device); }

}  // namespace kduel::gpu
