// The supervisor's end of one player: starts it, asks it things, and notices when it hangs or dies.
#pragma once

#include <kduel/base/process.hpp>
#include <kduel/compile/loadable.hpp>
#include <kduel/execute/shared_blocks.hpp>
#include <kduel/protocol/channel.hpp>
#include <kduel/protocol/pulse.hpp>
#include <kduel/result/result.hpp>

namespace kduel {

/// A request that was not answered. Unless it is a skip, the player is gone.
struct player_fault : std::runtime_error {
  player_fault(side_status ended_as, const std::string& message) : std::runtime_error(message), status(ended_as) {}

  side_status status;
};

class player_link : public std::enable_shared_from_this<player_link> {
 public:
  /// `environment` is as in `command`. Fails as not measured if the files are no longer the ones that were built.
  player_link(const loadable& files, const strings& environment, shared_blocks& blocks);

  /// Throws player_fault.
  template <class Request>
  typename Request::reply ask(Request request, double launch_limit_s = 0) {
    protocol::reply answer = exchange(std::move(request), launch_limit_s);
    auto* wanted = std::get_if<typename Request::reply>(&answer);
    if (wanted == nullptr) { give_up(side_status::error, "damaged the process that it ran in"); }
    return std::move(*wanted);
  }

  /// For tidying up, where a player that dies is simply replaced.
  void ask_if_alive(const protocol::request& request);

  /// Does not wait, so that several players can start the GPU at once. A failure shows in the next request.
  void start_device(int device);

  [[nodiscard]] bool is_alive() const { return process_.has_value(); }
  [[nodiscard]] bool uses_device() const { return is_alive() && uses_device_; }

  /// The player then ends by itself, so that a profiler or sanitizer can write its report.
  void hang_up() { channel_ = channel(); }
  void wait_for_exit();

 private:
  protocol::reply exchange(const protocol::request& request, double launch_limit_s);
  protocol::reply await_reply(double launch_limit_s);
  std::string await_line(double launch_limit_s);
  [[noreturn]] void give_up(side_status status, const std::string& what);

  shared_blocks* blocks_;
  std::shared_ptr<pulse> pulse_;
  channel channel_;
  std::optional<child_process> process_;
  bool uses_device_ = false;
  bool is_starting_device_ = false;
};

}  // namespace kduel
