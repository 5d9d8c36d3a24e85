#include <kduel/measure/machine.hpp>

#include <kduel/base/failure.hpp>
#include <kduel/base/text.hpp>
#include <kduel/measure/band_pattern.hpp>
#include <kduel/measure/fingerprint.hpp>

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstring>

namespace kduel {

namespace {
/// Linux grants more memory than it has and kills the process later, so large requests are checked first.
void require_memory(std::size_t bytes) {
  if (bytes < (std::size_t{64} << 20U)) { return; }
  const std::string facts = read_file("/proc/meminfo");
  constexpr std::string_view field = "MemAvailable:";
  const std::size_t found = facts.find(field);
  if (found == std::string::npos) { return; }
  const double available = std::strtod(facts.c_str() + found + field.size(), nullptr) * 1024;
  if (static_cast<double>(bytes) > available) {
    throw out_of_memory(fmt::format("too little host memory: {} more is needed, and {} is free",
                                    bytes_text(static_cast<double>(bytes)), bytes_text(available)));
  }
}

/// The floor must not be slower than a variant that the user's flags vectorised.
#ifdef __x86_64__
[[gnu::target_clones("avx2", "default")]]
#endif
std::uint64_t read_through(region memory) {
  std::uint64_t sum = 0;
  const auto* words = reinterpret_cast<const std::uint64_t*>(memory.data);
  for (std::size_t i = 0; i < memory.bytes / 8; ++i) { sum ^= words[i]; }
  return sum;
}

[[noreturn]] void refuse(std::size_t bytes) {
  const std::string cause = errno == EFBIG ? "; `ulimit -f` also limits shared memory" : "";
  throw out_of_memory("too little host memory for " + bytes_text(static_cast<double>(bytes)) + cause);
}

std::shared_ptr<std::byte> own(void* start, std::size_t bytes) {
  if (start == MAP_FAILED) { refuse(bytes); }
  return {static_cast<std::byte*>(start), [=](void*) { ::munmap(start, bytes); }};
}

class host_machine final : public machine {
 public:
  std::shared_ptr<std::byte> allocate(std::size_t bytes) override {
    require_memory(bytes);
    bytes = std::max<std::size_t>(bytes, 1);
    return own(::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), bytes);
  }

  descriptor create_shared(std::size_t bytes) override {
    require_memory(bytes);
    // Linux holds this memory to the limit on the size of files, which is not meant for it.
    rlimit before{};
    ::getrlimit(RLIMIT_FSIZE, &before);
    const rlimit raised{before.rlim_max, before.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &raised);
    descriptor file(::memfd_create("kduel-buffers", MFD_CLOEXEC));
    const bool made = file && ::ftruncate(file.get(), static_cast<off_t>(bytes)) == 0;
    ::setrlimit(RLIMIT_FSIZE, &before);
    if (!made) { refuse(bytes); }
    return file;
  }

  std::shared_ptr<std::byte> map_shared(const descriptor& file, std::uint64_t address, std::size_t bytes,
                                        bool writable) override {
    void* wanted = reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
    auto memory = own(::mmap(wanted, bytes, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, file.get(), 0), bytes);
    if (memory.get() != wanted) { throw std::runtime_error("the address of the shared buffers is already in use"); }
    return memory;
  }

  [[nodiscard]] bool has_fences() const override { return true; }

  void fence(region block, regions open) override {
    bool done = ::mprotect(block.data, block.bytes, PROT_NONE) == 0;
    for (const auto [data, bytes] : open) { done = done && ::mprotect(data, bytes, PROT_READ | PROT_WRITE) == 0; }
    if (!done) { refuse(block.bytes); }
  }

  void fill(regions memory, std::uint8_t pattern) override {
    for (const auto [data, bytes] : memory) { std::memset(data, pattern, bytes); }
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    if (bytes > 0) { std::memcpy(to, from, bytes); }
  }

  std::vector<std::uint64_t> fingerprints(regions memory) override {
    std::vector<std::uint64_t> sums;
    for (const auto [data, bytes] : memory) {
      std::uint64_t sum = fingerprint_tail(data, bytes);
      const auto* words = reinterpret_cast<const std::uint64_t*>(data);
      for (std::size_t i = 0; i < bytes / 8; ++i) { sum += fingerprint_term(words[i], i); }
      sums.push_back(sum);
    }
    return sums;
  }

  void paint(regions bands, std::uint64_t salt) override { visit_bands<true>(bands, salt); }

  std::vector<std::uint64_t> count_unpainted(regions bands, std::uint64_t salt) override {
    return visit_bands<false>(bands, salt);
  }

  void stream_through(regions read, regions written) override {
    warm(read);
    fill(written, 0);
  }

  void warm(regions memory) override {
    for (const region one : memory) { sink_ = read_through(one); }
  }

  void flush_cache() override {}
  void finish() override {}
  CUstream_st* stream() override { return nullptr; }
  device_queue* queue() override { return nullptr; }

 private:
  template <bool Paints>
  static std::vector<std::uint64_t> visit_bands(regions bands, std::uint64_t salt) {
    std::vector<std::uint64_t> counts;
    for (const region band : bands) {
      std::uint64_t wrong = 0;
      for (std::size_t word = 0; word < words_in_band(band); ++word) {
        wrong += visit_band_word<Paints>(band, word, salt);
      }
      counts.push_back(wrong);
    }
    return counts;
  }

  volatile std::uint64_t sink_ = 0;
};
}  // namespace

std::unique_ptr<machine> make_host_machine() { return std::make_unique<host_machine>(); }

}  // namespace kduel
