// The players of one case, while it is open. Every launch goes through here, and whatever goes wrong gets an owner.
#pragma once

#include <kduel/execute/roster.hpp>

#include <deque>
#include <set>

namespace kduel {

/// Ends an attempt at a case. With no sides it is the keeper's, and so everybody's.
struct case_fault {
  std::vector<std::size_t> sides;  // several, if a buffer was damaged and it cannot be told by which
  side_status status = side_status::error;
  std::string message;
};

struct launch_setting {
  std::optional<int> device;
  bool one_player = false;
  bool inspects_always = false;  // after each side's turn, so that damage can have only one cause
};

class launcher {
 public:
  /// `sides` are positions in the case. Their notes and their counts of launches go into `result`.
  launcher(const planned_case& planned, std::span<const std::size_t> sides, roster& players, launch_setting setting,
           case_result& result);
  launcher(const launcher&) = delete;
  launcher& operator=(const launcher&) = delete;

  /// All of these throw case_fault.
  void open();
  void close();

  template <class Request>
  typename Request::reply ask_keeper(Request request) {
    try {
      return ask(*keeper_, std::move(request), 0);
    } catch (const player_fault& fault) { throw case_fault{{}, fault.status, fault.what()}; }
  }

  template <class Request>
  typename Request::reply ask_side(std::size_t side, Request request) {
    if constexpr (requires { request.side; }) { request.side = planned_->sides[side].label; }
    try {
      return ask(*seats_.at(side).player, std::move(request), planned_->timeout_s);
    } catch (const player_fault& fault) { throw case_fault{{side}, fault.status, fault.what()}; }
  }

  /// Returns what was found of the last launch, which was right like all the others.
  check_report launch(std::size_t side, int count, protocol::launch_kind kind, pacing how);

  /// Looks at the inputs and the guard bands.
  void inspect();

  [[nodiscard]] const planned_case& planned() const { return *planned_; }
  [[nodiscard]] const std::vector<buffer_outline>& buffers() const {
    return layout_ ? layout_->buffers : opened_.buffers;
  }
  [[nodiscard]] abi::place place_of(std::size_t side) const {
    return layout_ ? layout_->where : planned_->sides[side].where;
  }
  [[nodiscard]] bool is_python() const { return layout_.has_value(); }
  [[nodiscard]] std::size_t returned_bytes() const { return returned_bytes_; }
  [[nodiscard]] bool is_sanitized() const { return opened_.is_sanitized; }
  [[nodiscard]] bool uses_threads(std::size_t side) const { return seats_.at(side).uses_threads; }
  [[nodiscard]] effort spent(std::size_t side) const;

 private:
  struct seat {
    std::shared_ptr<player_link> player;
    std::size_t launches = 0;
    std::deque<double> costs_s;  // of a launch with its checks, in each of the latest requests
    bool uses_threads = false;
  };

  /// Whichever player learns more of a Python case's buffers tells the others through here.
  template <class Request>
  typename Request::reply ask(player_link& player, Request request, double launch_limit_s) {
    if constexpr (requires { request.layout; }) { request.layout = layout_; }
    auto reply = player.ask(std::move(request), launch_limit_s);
    if constexpr (requires { reply.layout; }) {
      if (reply.layout) { layout_ = std::move(reply.layout); }
    }
    return reply;
  }

  std::shared_ptr<player_link> take(const side_code& code, const std::string& seat_name);
  void require_right(std::size_t side, check_report checked);

  const planned_case* planned_;
  roster* players_;
  launch_setting setting_;
  case_result* result_;
  std::shared_ptr<player_link> keeper_;
  protocol::case_opened opened_;
  std::optional<call_layout> layout_;
  std::size_t returned_bytes_ = 0;  // by the latest launch
  std::map<std::size_t, seat> seats_;
  std::set<std::size_t> uninspected_;  // the sides that have launched since the last inspection
};

}  // namespace kduel
