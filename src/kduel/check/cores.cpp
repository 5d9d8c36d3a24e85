#include <kduel/check/cores.hpp>

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <vector>

namespace kduel::checking {

namespace {
struct task_queue {
  const std::function<void(std::size_t)>* task;
  std::size_t tasks;
  std::atomic<std::size_t> next = 0;
};

void* drain(void* object) {
  auto& queue = *static_cast<task_queue*>(object);
  for (std::size_t index = queue.next++; index < queue.tasks; index = queue.next++) { (*queue.task)(index); }
  return nullptr;
}
}  // namespace

cores::cores() {
  if (::sched_getaffinity(0, sizeof allowed_, &allowed_) == 0) { count_ = CPU_COUNT(&allowed_); }
}

void cores::share(std::size_t tasks, std::size_t most_threads, const std::function<void(std::size_t)>& task) const {
  task_queue queue{&task, tasks};
  std::vector<pthread_t> started;
  if (const std::size_t threads = std::min({tasks, most_threads, count_}); threads > 1) {
    started.reserve(threads);
    // A std::thread would start on the caller's core, and wait there for its turn to move.
    pthread_attr_t attributes;
    ::pthread_attr_init(&attributes);
    ::pthread_attr_setaffinity_np(&attributes, sizeof allowed_, &allowed_);
    pthread_t thread{};
    while (started.size() + 1 < threads && ::pthread_create(&thread, &attributes, drain, &queue) == 0) {
      started.push_back(thread);
    }
    ::pthread_attr_destroy(&attributes);
  }
  drain(&queue);
  for (const pthread_t thread : started) { ::pthread_join(thread, nullptr); }
}

}  // namespace kduel::checking
