// Where steps run and buffers live: the CPU, or one GPU. Everything above this treats the two alike.
#pragma once

#include <kduel/base/timing_mode.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

struct CUstream_st;

namespace kduel {

/// Memory that starts on a multiple of 256 bytes.
struct region {
  std::byte* data = nullptr;
  std::size_t bytes = 0;
};

using regions = std::span<const region>;

struct out_of_memory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class machine {
 public:
  using action = std::function<void()>;

  virtual ~machine() = default;

  /// Throws out_of_memory.
  virtual std::shared_ptr<std::byte> allocate(std::size_t bytes) = 0;

  virtual void fill(std::byte* first, std::size_t bytes, std::uint8_t pattern) = 0;

  /// Either end may be host memory. Complete on return, as is everything queued before it.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;

  /// One number a region, which changes if any of its bytes does.
  virtual std::vector<std::uint64_t> fingerprints(regions memory) = 0;

  /// Waits for all work, on any stream.
  virtual void finish() = 0;

  virtual CUstream_st* stream() = 0;

  /// The seconds that `launch` takes.
  virtual double time(const action& launch, timing_mode mode) = 0;
  virtual double timer_step(timing_mode mode) = 0;

  /// Launches once, and says whether `written` changed only while `time` would have been looking.
  virtual bool writes_while_timed(const action& launch, regions written, timing_mode mode) = 0;

  /// Launches once. Work that starts before its turn on the stream finds `inputs` garbled.
  virtual void launch_behind_mask(const action& launch, regions inputs) = 0;

  /// Launches once, and says whether work was still running after `time` would have stopped.
  virtual bool outlasts_timer(const action& launch) = 0;

  /// The floor's launch: reads each of `read` once, and overwrites each of `written`.
  virtual void stream_through(regions read, regions written) = 0;
};

std::unique_ptr<machine> make_host_machine();

double seconds_now();

/// The least step of seconds_now.
double host_timer_step();

}  // namespace kduel
