// A GPU's stream, its hold and its events.
#pragma once

#include <kduel/gpu/driver.hpp>
#include <kduel/gpu/kernels.hpp>
#include <kduel/measure/device_queue.hpp>

namespace kduel::gpu {

/// It lasts as long as its player, so what it holds is left to the process's exit.
class gpu_queue final : public device_queue {
 public:
  /// Makes `device` the current one for this thread, and so for every module.
  explicit gpu_queue(int device);

  /// Drivers can from CUDA 12.5 on.
  static bool can_hold() { return driver_symbol("cuCtxWaitEvent") != nullptr; }

  [[nodiscard]] cudaStream_t stream() const { return stream_; }

  void hold(double limit_s) override;
  released release(event_scope scope) override;
  void finish() override;
  void spin(std::int64_t cycles) override { gpu::spin(stream_, cycles); }
  void set_tracing(bool on) override;
  void mark_end() override { gpu::mark_end(stream_); }
  std::vector<activity_record> take_activity() override;

 private:
  CUcontext context_ = nullptr;
  cudaStream_t stream_ = nullptr;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
  volatile hold_words* words_ = nullptr;
  std::uint32_t ticket_ = 0;
  bool is_tracing_ = false;
};

}  // namespace kduel::gpu
