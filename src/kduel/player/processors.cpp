#include <kduel/player/processors.hpp>

#include <kduel/base/files.hpp>

#include <sched.h>
#include <unistd.h>

#include <ctime>
#include <fstream>

namespace kduel {

namespace {
double cpu_seconds(clockid_t clock) {
  timespec used{};
  ::clock_gettime(clock, &used);
  return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) * 1e-9;
}
}  // namespace

void pin_to(int core) {
  static const cpu_set_t all = [] {
    cpu_set_t allowed{};
    ::sched_getaffinity(0, sizeof allowed, &allowed);
    return allowed;
  }();
  cpu_set_t one{};
  if (core >= 0) { CPU_SET(core, &one); }
  ::sched_setaffinity(0, sizeof one, core >= 0 ? &one : &all);
}

int current_core() { return ::sched_getcpu(); }

double own_thread_s() { return cpu_seconds(CLOCK_THREAD_CPUTIME_ID); }
double other_threads_s() { return cpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - own_thread_s(); }

bool are_other_threads_running() {
  std::error_code unreadable;
  for (const fs::path& thread : fs::directory_iterator("/proc/self/task", unreadable)) {
    std::string line;
    std::getline(std::ifstream(thread / "stat"), line);
    const bool is_running = line.substr(line.rfind(')') + 1).starts_with(" R");  // the state follows the name
    if (is_running && thread.filename() != std::to_string(::gettid())) { return true; }
  }
  return static_cast<bool>(unreadable);
}

}  // namespace kduel
