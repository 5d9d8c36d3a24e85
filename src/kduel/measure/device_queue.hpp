// The few things that timing needs of a GPU. The tests put a simulated one behind them.
#pragma once

#include <kduel/base/launched.hpp>

#include <string_view>

namespace kduel {

/// One kernel, copy or fill in the trace.
struct activity_record {
  enum class kind { work, hold, end_mark };

  kind what = kind::work;
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  std::string_view name;  // as the linker knows it. It lasts as long as the process
  work_shape shape;
  bool is_in_graph = false;
};

/// An event that waits for another stream delays each kernel there by a microsecond, so a traced launch has `none`.
enum class event_scope { every_stream, own_stream, none };

class device_queue {
 public:
  /// Keeps work on every stream from starting until `release`, or until `limit_s` have passed.
  virtual void hold(double limit_s) = 0;

  struct released {
    double events_s = 0;   // from the end of the hold to the end of the work in `scope`
    bool expired = false;  // the hold had ended by itself
  };

  /// Returns when the whole device is idle.
  virtual released release(event_scope scope) = 0;

  virtual void finish() = 0;

  /// A kernel that does nothing for that many clock cycles.
  virtual void spin(std::int64_t cycles) = 0;

  virtual void set_tracing(bool on) = 0;
  virtual void mark_end() = 0;

  /// The records since the last call, in any order. Throws if one was lost.
  virtual std::vector<activity_record> take_activity() = 0;

 protected:
  ~device_queue() = default;
};

}  // namespace kduel
