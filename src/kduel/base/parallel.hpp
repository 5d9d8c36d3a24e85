// Runs independent jobs on several threads.
#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace kduel {

/// The cores that this process may use, which in a container or a batch job can be few of the machine's.
inline std::size_t usable_cores() {
  cpu_set_t allowed;
  return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

/// Calls `job(i)` for each i below `count`, starting them in order. After a failure no more start, and it is rethrown.
template <class Job>
void for_each_in_parallel(std::size_t count, std::size_t threads, const Job& job) {
  std::atomic<std::size_t> next{0};
  const auto work = [&] {
    try {
      for (std::size_t i = next++; i < count; i = next++) { job(i); }
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> running;
  while (running.size() < std::min(count, threads)) { running.push_back(std::async(std::launch::async, work)); }
  for (auto& thread : running) { thread.wait(); }
  for (auto& thread : running) { thread.get(); }
}

}  // namespace kduel
