#include <kduel/base/process.hpp>

#include <kduel/base/failure.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <thread>

namespace kduel {

namespace {
std::atomic<int> caught_signal{0};

struct pipe_ends {
  descriptor reader;
  descriptor writer;
};

pipe_ends make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) { fail_unmeasured("cannot make a pipe: {}", system_message()); }
  return {descriptor(ends[0]), descriptor(ends[1])};
}

strings environment_with(const strings& changes) {
  const auto name_in = [](std::string_view entry) { return entry.substr(0, entry.find('=')); };
  strings entries;
  for (char** entry = environ; *entry != nullptr; ++entry) { entries.emplace_back(*entry); }
  for (const auto& change : changes) {
    std::erase_if(entries, [&](const auto& entry) { return name_in(entry) == name_in(change); });
    if (change.find('=') != std::string::npos) { entries.push_back(change); }
  }
  return entries;
}

std::vector<char*> pointers_to(const strings& words) {
  std::vector<char*> pointers;
  for (const auto& word : words) { pointers.push_back(const_cast<char*>(word.c_str())); }
  pointers.push_back(nullptr);
  return pointers;
}

/// Runs between fork and exec, where other threads' locks may be held: system calls only.
[[noreturn]] void become(const command& started, char** arguments, char** variables, std::vector<int>& files,
                         int report, pid_t parent) {
  ::setpgid(0, 0);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::signal(SIGPIPE, SIG_DFL);
  ::signal(SIGXFSZ, SIG_DFL);
  ::signal(SIGTTOU, SIG_IGN);  // a background group may still write to the terminal
  if (started.fixed_addresses) { ::personality(::personality(0xffffffff) | ADDR_NO_RANDOMIZE); }
  const int count = static_cast<int>(files.size());
  report = ::fcntl(report, F_DUPFD_CLOEXEC, count);
  for (int& file : files) {
    file = ::fcntl(file < 0 ? ::open("/dev/null", O_RDWR | O_CLOEXEC) : file, F_DUPFD_CLOEXEC, count);
  }
  for (int target = 0; target < count; ++target) { ::dup2(files[target], target); }
  if (::getppid() == parent && (started.folder.empty() || ::chdir(started.folder.c_str()) == 0)) {
    ::execvpe(arguments[0], arguments, variables);
  }
  const int cause = errno;
  ::_exit(::write(report, &cause, sizeof cause) > 0 ? 127 : 126);
}

/// False at the end of the stream.
bool drain(int file, std::string& into) {
  std::array<char, 1 << 16> chunk;
  const ssize_t count = ::read(file, chunk.data(), chunk.size());
  if (count > 0 && into.size() < largest_file) { into.append(chunk.data(), count); }
  return count > 0 || (count < 0 && errno == EINTR);
}
}  // namespace

child_process::child_process(const command& started, const std::vector<int>& files) {
  const strings variables = environment_with(started.environment);
  auto argument_pointers = pointers_to(started.arguments);
  auto variable_pointers = pointers_to(variables);
  auto own_files = files;
  auto report = make_pipe();
  const pid_t parent = ::getpid();
  id_ = ::fork();
  if (id_ == 0) {
    become(started, argument_pointers.data(), variable_pointers.data(), own_files, report.writer.get(), parent);
  }
  int cause = errno;
  report.writer = descriptor();
  if (id_ < 0 || ::read(report.reader.get(), &cause, sizeof cause) > 0) {
    finish();
    fail_unmeasured("cannot run {}: {}", started.arguments.front(), std::generic_category().message(cause));
  }
}

child_process::~child_process() { finish(); }

bool child_process::has_ended() const {
  siginfo_t state{};
  return id_ < 0 || ::waitid(P_PID, id_, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid != 0;
}

process_result child_process::finish() {
  process_result ended;
  if (id_ < 0) { return ended; }
  ::kill(-id_, SIGKILL);
  ::kill(id_, SIGKILL);
  int status = 0;
  rusage used{};
  while (::wait4(id_, &status, 0, &used) < 0 && errno == EINTR) {}
  id_ = -1;
  if (WIFSIGNALED(status)) {
    ended.ending = fmt::format("died of signal {} ({})", WTERMSIG(status), ::strsignal(WTERMSIG(status)));
  } else if (WEXITSTATUS(status) != 0) {
    ended.ending = fmt::format("exited with status {}", WEXITSTATUS(status));
  }
  ended.cpu_s = static_cast<double>(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                static_cast<double>(used.ru_utime.tv_usec + used.ru_stime.tv_usec) * 1e-6;
  ended.peak_memory_bytes = used.ru_maxrss * 1024;
  return ended;
}

process_result run_process(const command& started) {
  auto out = make_pipe();
  auto err = make_pipe();
  child_process child(started, {-1, out.writer.get(), err.writer.get()});
  out.writer = descriptor();
  err.writer = descriptor();

  const auto deadline = std::chrono::steady_clock::now() + started.limit;
  std::array<std::string, 2> texts;
  std::array<pollfd, 2> streams{{{out.reader.get(), POLLIN, 0}, {err.reader.get(), POLLIN, 0}}};
  bool late = false;
  while (!(late = std::chrono::steady_clock::now() > deadline)) {
    stop_if_interrupted();
    // A daemon that the program left behind can hold the pipes open, so their end is not waited for.
    const bool ended = child.has_ended();
    const bool open = streams[0].fd >= 0 || streams[1].fd >= 0;
    if (::poll(streams.data(), streams.size(), open && !ended ? 100 : 0) <= 0) {
      if (ended) { break; }
      if (!open) { std::this_thread::sleep_for(std::chrono::microseconds(200)); }
      continue;
    }
    for (std::size_t i = 0; i < streams.size(); ++i) {
      if (streams[i].revents != 0 && !drain(streams[i].fd, texts[i])) { streams[i].fd = -1; }
    }
  }
  process_result ended = child.finish();
  if (late) { ended.ending = fmt::format("did not finish within {} s", started.limit.count()); }
  ended.out = std::move(texts[0]);
  ended.err = std::move(texts[1]);
  return ended;
}

std::optional<fs::path> find_program(std::string_view name) {
  const bool has_folder = name.find('/') != std::string_view::npos;
  for (const auto& folder : has_folder ? strings{"."} : split(environment_variable("PATH"), ':')) {
    fs::path candidate = fs::absolute(fs::path(folder) / name).lexically_normal();
    if (::access(candidate.c_str(), X_OK) == 0 && !fs::is_directory(candidate)) { return candidate; }
  }
  return std::nullopt;
}

fs::path own_program() { return fs::read_symlink("/proc/self/exe"); }

std::string environment_variable(const char* name) {
  const char* found = std::getenv(name);
  return found != nullptr ? found : "";
}

void catch_interrupts() {
  std::signal(SIGALRM, [](int /*alarm*/) {
    const int number = caught_signal != 0 ? caught_signal.load() : SIGALRM;
    std::signal(number, SIG_DFL);
    std::raise(number);
  });
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    ::sigaction(number, nullptr, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) { continue; }  // nohup
    action.sa_handler = [](int received) {
      if (caught_signal.exchange(received) == 0) { ::alarm(1); }
    };
    action.sa_flags = SA_RESTART;
    ::sigaction(number, &action, nullptr);
  }
}

void stop_if_interrupted() {
  const int number = caught_signal;
  if (number == 0) { return; }
  ::alarm(0);
  throw interrupted{number};
}

}  // namespace kduel
