#include <kduel/gpu/gpu_queue.hpp>

#include <kduel/gpu/trace.hpp>
#include <kduel/workload/errors.hpp>

namespace kduel::gpu {

gpu_queue::gpu_queue(int device) {
  check(cudaSetDevice(device));
  check(cudaStreamCreate(&stream_));  // a blocking one, so that it keeps its order with work on the default stream
  check(cudaEventCreate(&start_));
  check(cudaEventCreate(&stop_));
  check_driver(KDUEL_DRIVER(cuCtxGetCurrent)(&context_), "starting the GPU");
  void* pinned = nullptr;
  check(cudaHostAlloc(&pinned, sizeof(hold_words), cudaHostAllocMapped));
  words_ = new (pinned) hold_words{};
  if (!can_hold()) { return; }
  // Loads each kernel now: lazy loading would wait for the stream while the stream is being held.
  spin(0);
  mark_end();
  hold(0);
  release(event_scope::every_stream);
}

void gpu_queue::hold(double limit_s) {
  gpu::hold(stream_, words_, ++ticket_, static_cast<std::uint64_t>(limit_s * 1e9));
  check(cudaEventRecord(start_, stream_));
  check_driver(KDUEL_DRIVER(cuCtxWaitEvent)(context_, start_), "holding the GPU");
}

device_queue::released gpu_queue::release(event_scope scope) {
  if (scope == event_scope::every_stream) {
    check_driver(KDUEL_DRIVER(cuCtxRecordEvent)(context_, stop_), "waiting for the launch");
  } else if (scope == event_scope::own_stream) {
    check(cudaEventRecord(stop_, stream_));
  }
  words_->released = ticket_;
  finish();
  float milliseconds = 0;
  if (scope != event_scope::none) { check(cudaEventElapsedTime(&milliseconds, start_, stop_)); }
  return {milliseconds * 1e-3, words_->expired == ticket_};
}

void gpu_queue::finish() { check(cudaDeviceSynchronize()); }

void gpu_queue::set_tracing(bool on) {
  if (on == is_tracing_) { return; }
  finish();
  if (!on) { gpu::take_activity(); }  // of kduel's own kernels
  gpu::set_tracing(on);
  is_tracing_ = on;
}

std::vector<activity_record> gpu_queue::take_activity() {
  finish();
  return gpu::take_activity();
}

}  // namespace kduel::gpu
