// One end of the socket between the supervisor and a player. A message is a line, and may bring a descriptor.
#pragma once

#include <kduel/base/files.hpp>

#include <optional>

namespace kduel {

/// The argument with which kduel starts itself as a player, and the descriptors that the player then has.
inline constexpr const char* player_argument = "--internal-player";
inline constexpr int player_socket = 3;
inline constexpr int player_pulse = 4;

/// Holds the user's own LD_PRELOAD while that variable names a side's libraries as well.
inline constexpr const char* outer_preload_variable = "KDUEL_OUTER_PRELOAD";

class channel {
 public:
  explicit channel(descriptor socket = descriptor()) : socket_(std::move(socket)) {}

  [[nodiscard]] int socket() const { return socket_.get(); }

  /// False if the other end has gone.
  bool send(std::string line, int file = -1);

  /// Waits a moment for something to come, without sleeping. A virtual machine's idle core wakes more slowly than most
  /// requests are answered. Not for while host code is being timed, which would have one core less.
  /// It returns at once unless this process may keep `least_cores` busy.
  void stay_awake(int least_cores) const;

  /// Blocks until something comes. False if the other end has gone.
  bool read_more();

  /// The next message, if all of it has been read.
  std::optional<std::string> take_line();

  /// The descriptor that came last.
  descriptor take_file() { return std::exchange(file_, descriptor()); }

 private:
  descriptor socket_;
  std::string unread_;
  std::size_t searched_ = 0;
  descriptor file_;
};

}  // namespace kduel
