// Where steps run and buffers live: the CPU, or one GPU. Everything above this treats the two alike.
#pragma once

#include <kduel/base/files.hpp>
#include <kduel/measure/device_queue.hpp>
#include <kduel/measure/region.hpp>

#include <memory>
#include <stdexcept>

struct CUstream_st;

namespace kduel {

struct out_of_memory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Shared memory has the same address in every player. These lie far from where Linux and CUDA put anything else.
inline constexpr std::uint64_t shared_device_start = 0x2000'0000'0000;
inline constexpr std::uint64_t shared_host_start = 0x3000'0000'0000;
inline constexpr std::uint64_t shared_span = std::uint64_t{1} << 42U;

/// The size and the address of shared memory are multiples of this.
inline constexpr std::uint64_t shared_granule = 2 << 20;

class machine {
 public:
  virtual ~machine() = default;

  /// Memory of this process alone, of exactly that size. This and create_shared throw out_of_memory.
  virtual std::shared_ptr<std::byte> allocate(std::size_t bytes) = 0;

  /// Memory that lasts as long as any process holds the descriptor or maps it.
  virtual descriptor create_shared(std::size_t bytes) = 0;
  virtual std::shared_ptr<std::byte> map_shared(const descriptor& file, std::uint64_t address, std::size_t bytes,
                                                bool writable) = 0;

  /// Whether `fence` makes memory untouchable. Where it cannot, guard bands have to be long.
  [[nodiscard]] virtual bool has_fences() const = 0;

  /// Leaves only the `open` parts of `block` accessible. All are whole pages.
  virtual void fence(region block, regions open) = 0;

  /// Each region starts on a multiple of 256 bytes, here and in `fingerprints` and `stream_through`.
  virtual void fill(regions memory, std::uint8_t pattern) = 0;

  /// Either end may be host memory. Complete on return, as is everything queued before it.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;

  /// One number a region, which changes if any of its bytes does.
  virtual std::vector<std::uint64_t> fingerprints(regions memory) = 0;

  virtual void paint(regions bands, std::uint64_t salt) = 0;

  /// For each band, how many bytes are no longer as they were painted.
  virtual std::vector<std::uint64_t> count_unpainted(regions bands, std::uint64_t salt) = 0;

  /// The floor's launch: reads each of `read` once, and overwrites each of `written`.
  virtual void stream_through(regions read, regions written) = 0;

  /// Puts `memory` into the cache, as far as it fits.
  virtual void warm(regions memory) = 0;

  /// Empties a GPU's L2. A CPU's caches are left alone.
  virtual void flush_cache() = 0;

  /// Waits for all work, on any stream.
  virtual void finish() = 0;

  /// Both are null on the host.
  virtual CUstream_st* stream() = 0;
  virtual device_queue* queue() = 0;
};

std::unique_ptr<machine> make_host_machine();

}  // namespace kduel
