#include <kduel/base/console.hpp>

#include <kduel/base/failure.hpp>
#include <kduel/base/process.hpp>

#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>

namespace kduel {

namespace {
using namespace std::chrono_literals;

constexpr std::string_view erase_line = "\r\x1b[K";
std::atomic<bool> bar_is_shown{false};

bool is_terminal(int file) { return ::isatty(file) != 0 && environment_variable("TERM") != "dumb"; }

std::size_t terminal_width() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}
}  // namespace

void tell(std::string_view message) {
  end_progress();
  write_all(STDERR_FILENO, fmt::format("kduel: {}\n", printable(message, true)));
}

void show_progress(std::size_t done, std::size_t total, std::string_view doing) {
  static const bool terminal = is_terminal(STDERR_FILENO);
  static std::chrono::steady_clock::time_point last_shown;
  const auto now = std::chrono::steady_clock::now();
  if (now - last_shown < (terminal ? 50ms : 2s)) { return; }
  last_shown = now;
  if (!terminal) {
    tell(fmt::format("[{}/{}] {}", done + 1, total, doing));
    return;
  }
  constexpr std::size_t cells = 20;
  const std::size_t filled = done * cells / total;
  std::string line = fmt::format("[{}{}] {}/{} {}", std::string(filled, '#'), std::string(cells - filled, '.'),
                                 done + 1, total, printable(doing));
  line.resize(std::min(line.size(), terminal_width() - 1));
  write_all(STDERR_FILENO, std::string(erase_line) + line);
  bar_is_shown = true;
}

void end_progress() {
  if (bar_is_shown.exchange(false)) { write_all(STDERR_FILENO, erase_line); }
}

void print(std::string_view text) {
  end_progress();
  if (!write_all(STDOUT_FILENO, text) && errno != EPIPE) {
    fail_unmeasured("cannot write to standard output: {}", system_message());
  }
}

bool wants_colour() { return is_terminal(STDOUT_FILENO) && environment_variable("NO_COLOR").empty(); }

}  // namespace kduel
