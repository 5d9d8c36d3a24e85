#include <kduel/gpu/devices.hpp>

#include <kduel/gpu/device_memory.hpp>
#include <kduel/gpu/gpu_queue.hpp>
#include <kduel/workload/errors.hpp>

namespace kduel::gpu {

namespace {
class gpu_machine final : public machine {
 public:
  explicit gpu_machine(int device) : device_(device), queue_(device) {
    int cache_bytes = 0;
    int persisting_bytes = 0;
    check(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, device));
    check(cudaDeviceGetAttribute(&persisting_bytes, cudaDevAttrMaxPersistingL2CacheSize, device));
    has_persisting_lines_ = persisting_bytes > 0;
    cache_bytes_ = cache_bytes;
  }

  std::shared_ptr<std::byte> allocate(std::size_t bytes) override { return gpu::allocate(bytes); }

  descriptor create_shared(std::size_t bytes) override { return gpu::create_shared(device_, bytes); }

  std::shared_ptr<std::byte> map_shared(const descriptor& file, std::uint64_t address, std::size_t bytes,
                                        bool writable) override {
    return gpu::map_shared(device_, file, address, bytes, writable);
  }

  [[nodiscard]] bool has_fences() const override { return false; }  // its pages are larger than a whole band
  void fence(region /*block*/, regions /*open*/) override {}

  void fill(regions memory, std::uint8_t pattern) override {
    if (!memory.empty()) { gpu::stream_through(stream(), {}, memory, pattern); }
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    if (bytes > 0) { check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream())); }
    check(cudaStreamSynchronize(stream()));
  }

  std::vector<std::uint64_t> fingerprints(regions memory) override {
    return sum_each(memory, [&](region one, std::uint64_t* sum) { add_fingerprint(stream(), one, sum); });
  }

  void paint(regions bands, std::uint64_t salt) override {
    for (const region band : bands) { paint_band(stream(), band, salt); }
  }

  std::vector<std::uint64_t> count_unpainted(regions bands, std::uint64_t salt) override {
    return sum_each(bands, [&](region band, std::uint64_t* sum) { add_unpainted(stream(), band, salt, sum); });
  }

  void stream_through(regions read, regions written) override { gpu::stream_through(stream(), read, written, 0); }

  /// More than fits would only push out what the side's last launch left there.
  void warm(regions memory) override {
    std::size_t total = 0;
    for (const region one : memory) { total += one.bytes; }
    if (total > cache_bytes_) { return; }
    for (const region one : memory) { read_into_cache(stream(), one); }
  }

  /// By reading: writing would leave dirty lines for the timed kernel to pay for.
  void flush_cache() override {
    if (!flush_) {
      flush_ = allocate(2 * cache_bytes_);
      check(cudaMemsetAsync(flush_.get(), 1, 2 * cache_bytes_, stream()));
    }
    if (has_persisting_lines_) { check(cudaCtxResetPersistingL2Cache()); }
    read_into_cache(stream(), {flush_.get(), 2 * cache_bytes_});
  }

  void finish() override { queue_.finish(); }
  CUstream_st* stream() override { return queue_.stream(); }
  device_queue* queue() override { return &queue_; }

 private:
  template <class Add>
  std::vector<std::uint64_t> sum_each(regions memory, Add add) {
    std::vector<std::uint64_t> sums(memory.size());
    const std::size_t bytes = sums.size() * sizeof(std::uint64_t);
    if (sums.empty()) { return sums; }
    if (bytes > sums_bytes_) { sums_ = allocate(sums_bytes_ = 2 * bytes); }
    check(cudaMemsetAsync(sums_.get(), 0, bytes, stream()));
    auto* sum = reinterpret_cast<std::uint64_t*>(sums_.get());
    for (const region one : memory) { add(one, sum++); }
    copy(sums.data(), sums_.get(), bytes);
    return sums;
  }

  int device_;
  gpu_queue queue_;
  std::size_t cache_bytes_ = 0;
  bool has_persisting_lines_ = false;
  std::shared_ptr<std::byte> flush_;
  std::shared_ptr<std::byte> sums_;
  std::size_t sums_bytes_ = 0;
};
}  // namespace

std::unique_ptr<machine> make_machine(int device) { return std::make_unique<gpu_machine>(device); }

}  // namespace kduel::gpu
