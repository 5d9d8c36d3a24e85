#include <kduel/measure/machine.hpp>

#include <kduel/base/failure.hpp>
#include <kduel/base/files.hpp>
#include <kduel/base/text.hpp>
#include <kduel/measure/fingerprint.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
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

class host_machine final : public machine {
 public:
  std::shared_ptr<std::byte> allocate(std::size_t bytes) override {
    require_memory(bytes);
    // A page at each end that cannot be touched turns a long overrun into a crash of the side that made it.
    const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
    const std::size_t mapped = (bytes + page - 1) / page * page + 2 * page;
    void* start = ::mmap(nullptr, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const auto refuse = [&] {
      return out_of_memory("too little host memory for " + bytes_text(static_cast<double>(bytes)));
    };
    if (start == MAP_FAILED) { throw refuse(); }
    std::shared_ptr<std::byte> memory(static_cast<std::byte*>(start) + page, [=](void*) { ::munmap(start, mapped); });
    if (::mprotect(memory.get(), mapped - 2 * page, PROT_READ | PROT_WRITE) != 0) { throw refuse(); }
    std::memset(memory.get(), 0, bytes);  // claims the pages, so that the next request sees what is really left
    return memory;
  }

  void fill(std::byte* first, std::size_t bytes, std::uint8_t pattern) override { std::memset(first, pattern, bytes); }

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

  void finish() override {}

  CUstream_st* stream() override { return nullptr; }

  double time(const action& launch, timing_mode /*mode*/) override {
    const double start = seconds_now();
    launch();
    return seconds_now() - start;
  }

  double timer_step(timing_mode /*mode*/) override { return host_timer_step(); }

  bool writes_while_timed(const action& launch, regions /*written*/, timing_mode /*mode*/) override {
    launch();
    return true;
  }

  void launch_behind_mask(const action& launch, regions /*inputs*/) override { launch(); }

  bool outlasts_timer(const action& launch) override {
    launch();
    return false;
  }

  void stream_through(regions read, regions written) override {
    for (const auto& memory : read) { sink_ = read_through(memory); }
    for (const auto [data, bytes] : written) { std::memset(data, 0, bytes); }
  }

 private:
  volatile std::uint64_t sink_ = 0;
};
}  // namespace

std::unique_ptr<machine> make_host_machine() { return std::make_unique<host_machine>(); }

double seconds_now() {
  static const auto start = std::chrono::steady_clock::now();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double host_timer_step() {
  static const double step = [] {
    double least = 1;
    for (int attempt = 0; attempt < 32; ++attempt) {
      const double start = seconds_now();
      double end = start;
      while (end == start) { end = seconds_now(); }
      least = std::min(least, end - start);
    }
    return least;
  }();
  return step;
}

}  // namespace kduel
