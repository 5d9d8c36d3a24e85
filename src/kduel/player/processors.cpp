#include <kduel/player/processors.hpp>

#include <sched.h>
#include <sys/stat.h>

#include <ctime>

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

double other_threads_s() { return cpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu_seconds(CLOCK_THREAD_CPUTIME_ID); }

bool has_other_threads() {
  struct stat tasks = {};
  return ::stat("/proc/self/task", &tasks) != 0 || tasks.st_nlink > 3;  // one link a thread, and the usual two
}

}  // namespace kduel
