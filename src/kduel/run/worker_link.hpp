// The supervisor's end of a worker: starts it, asks it things, and notices when it hangs or dies.
#pragma once

#include <kduel/base/process.hpp>
#include <kduel/run/protocol.hpp>

namespace kduel {

/// A request that was not answered. Unless it is a skip, the worker is gone, and the next request starts another.
struct worker_fault : std::runtime_error {
  worker_fault(side_status ended_as, int at_side, const std::string& message)
      : std::runtime_error(message), status(ended_as), side(at_side) {}

  side_status status;
  int side;  // pulse::no_side if the fault is the whole case's
};

class worker_link {
 public:
  /// `library_folder` goes first on the worker's library path, unless it is empty.
  explicit worker_link(fs::path library_folder = {});
  worker_link(const worker_link&) = delete;
  worker_link& operator=(const worker_link&) = delete;
  ~worker_link();

  const gpu::device_list& devices();

  /// What to compile for: that GPU, or Hopper if there is none.
  std::string arch_of(int device);

  /// These two fail as not measured. `about` names the module for people.
  std::vector<workload_type> workloads_in(const loadable& module, const std::string& about);
  std::vector<case_outline> outline(const outline_request& request, const std::string& about);

  /// Throws worker_fault.
  case_report run(const case_order& order, double launch_limit_s);

  /// Lets the worker end by itself, so that a profiler or sanitizer can write its report.
  void retire();

 private:
  void start();
  std::string exchange(const std::string& request, double launch_limit_s);
  [[noreturn]] void give_up(side_status status, const std::string& what);

  template <class Answer, class Request>
  Answer ask(const char* verb, const Request& request, double launch_limit_s = 0);

  fs::path library_folder_;
  descriptor pulse_file_;
  pulse* pulse_ = nullptr;
  descriptor channel_;
  std::optional<child_process> process_;
  std::optional<gpu::device_list> devices_;
};

}  // namespace kduel
