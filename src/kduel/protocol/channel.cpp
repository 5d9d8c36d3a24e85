#include <kduel/protocol/channel.hpp>

#include <kduel/base/clock.hpp>
#include <kduel/base/parallel.hpp>

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cstring>
#include <fstream>
#include <thread>

namespace kduel {

namespace {
/// A container can see every core, and yet be stopped whenever it has used its share of their time.
double cores_to_spend() {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  const auto cores = static_cast<double>(usable_cores());
  return quota > 0 && period > 0 ? std::min(cores, quota / period) : cores;
}

/// A message header with room for one descriptor.
struct envelope {
  envelope(char* data, std::size_t bytes) : content{data, bytes} {}

  iovec content;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{.msg_iov = &content, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};
}  // namespace

bool channel::send(std::string line, int file) {
  line += '\n';
  if (file < 0) { return write_all(socket(), line); }
  envelope first_byte(line.data(), 1);
  cmsghdr* rights = CMSG_FIRSTHDR(&first_byte.header);
  *rights = {.cmsg_len = CMSG_LEN(sizeof file), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(rights), &file, sizeof file);
  return ::sendmsg(socket(), &first_byte.header, MSG_NOSIGNAL) == 1 &&
         write_all(socket(), std::string_view(line).substr(1));
}

void channel::stay_awake(int least_cores) const {
  static const double cores = cores_to_spend();
  if (cores < least_cores) { return; }
  const double until = seconds_now() + 3e-3;
  for (pollfd readable{socket(), POLLIN, 0}; ::poll(&readable, 1, 0) == 0 && seconds_now() < until;) {
    std::this_thread::yield();
  }
}

bool channel::read_more() {
  std::array<char, 1 << 16> chunk;
  envelope received(chunk.data(), chunk.size());
  const ssize_t count = ::recvmsg(socket(), &received.header, MSG_CMSG_CLOEXEC);
  if (count <= 0) { return count < 0 && errno == EINTR; }
  unread_.append(chunk.data(), count);
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&received.header)) {
    int file = -1;
    std::memcpy(&file, CMSG_DATA(rights), sizeof file);
    file_ = descriptor(file);
  }
  return true;
}

std::optional<std::string> channel::take_line() {
  const std::size_t end = unread_.find('\n', std::exchange(searched_, unread_.size()));
  if (end == std::string::npos) { return std::nullopt; }
  std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  searched_ = 0;
  return line;
}

}  // namespace kduel
