#include <kduel/run/worker_link.hpp>

#include <kduel/run/protocol_json.hpp>
#include <kduel/run/worker/serve.hpp>

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <thread>

namespace kduel {

namespace {
/// For everything but a launch: generators, references, set-up and the start of the driver.
constexpr double generous_limit_s = 900;

std::string subject_of(phase doing) {
  switch (doing) {
    case phase::describing: return "the workload's description";
    case phase::generating: return "a generator";
    case phase::reference: return "the reference";
    case phase::setup: return "its set-up";
    case phase::launch: return "its launch";
    case phase::own_work: break;
  }
  return "the worker";
}
}  // namespace

worker_link::worker_link(fs::path library_folder)
    : library_folder_(std::move(library_folder)), pulse_file_(::memfd_create("kduel-pulse", MFD_CLOEXEC)) {
  if (!pulse_file_ || ::ftruncate(pulse_file_.get(), sizeof(pulse)) != 0) {
    fail_unmeasured("cannot share memory with the worker: {}", system_message());
  }
  pulse_ = map_pulse(pulse_file_.get());
}

worker_link::~worker_link() { ::munmap(pulse_, sizeof(pulse)); }

void worker_link::start() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail_unmeasured("cannot start the worker: {}", system_message());
  }
  channel_ = descriptor(ends[0]);
  const descriptor far_end(ends[1]);
  // A rebuild may have replaced the program's file; the running one can still be reached through /proc.
  command worker{{fs::exists(own_program()) ? own_program() : "/proc/self/exe", worker_argument}};
  if (!library_folder_.empty()) {
    const std::string rest = environment_variable("LD_LIBRARY_PATH");
    worker.environment.push_back("LD_LIBRARY_PATH=" + library_folder_.string() + (rest.empty() ? "" : ":") + rest);
  }
  pulse_->enter(phase::own_work);
  // What a workload prints goes with the messages, and cannot get into a table.
  process_.emplace(worker, std::vector{-1, STDERR_FILENO, STDERR_FILENO, far_end.get(), pulse_file_.get()});
}

void worker_link::retire() {
  channel_ = descriptor();
  for (const double deadline = seconds_now() + 60; process_ && !process_->has_ended() && seconds_now() < deadline;) {
    stop_if_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  process_.reset();
}

void worker_link::give_up(side_status status, const std::string& what) {
  process_.reset();
  throw worker_fault(status, pulse_->side, without_absolute_paths(subject_of(pulse_->phase) + " " + what));
}

std::string worker_link::exchange(const std::string& request, double launch_limit_s) {
  stop_if_interrupted();
  if (!process_) { start(); }
  bool alive = write_all(channel_.get(), request + "\n");
  std::string reply;
  std::uint64_t beats = pulse_->beats;
  double last_look = seconds_now();
  double silent_s = 0;
  while (alive && !reply.ends_with('\n')) {
    stop_if_interrupted();
    const bool had_ended = process_->has_ended();
    if (pollfd readable{channel_.get(), POLLIN, 0}; ::poll(&readable, 1, 50) > 0) {
      std::array<char, 1 << 16> chunk;
      const ssize_t count = ::read(channel_.get(), chunk.data(), chunk.size());
      reply.append(chunk.data(), std::max<ssize_t>(count, 0));
      alive = count > 0;
      continue;
    }
    alive = !had_ended;
    const double limit_s = pulse_->phase == phase::launch ? launch_limit_s : std::max(generous_limit_s, launch_limit_s);
    // A long gap between looks means that the whole job was suspended, and is not the side's doing.
    silent_s += std::min(seconds_now() - last_look, 0.25);
    last_look = seconds_now();
    if (const std::uint64_t now_beats = pulse_->beats; std::exchange(beats, now_beats) != now_beats) {
      silent_s = 0;
    } else if (silent_s > limit_s) {
      give_up(side_status::timeout, fmt::format("did not finish within {} s", to_string(number_value(limit_s))));
    }
  }
  if (alive) { return reply; }
  const std::string ending = process_->finish().ending;
  stop_if_interrupted();  // a signal to the whole job also reaches the worker, and is not the side's fault
  give_up(side_status::error, ending.empty() ? "exited with status 0" : ending);
}

template <class Answer, class Request>
Answer worker_link::ask(const char* verb, const Request& request, double launch_limit_s) {
  const std::string line = exchange(dump({{verb, request}}), launch_limit_s);
  json reply;
  try {
    reply = parse_json(line);
    if (reply.contains("answer")) { return reply["answer"].template get<Answer>(); }
  } catch (const std::exception&) { give_up(side_status::error, "left the worker talking nonsense"); }
  if (reply.contains("skipped")) {
    throw worker_fault(side_status::skipped, pulse_->side, without_absolute_paths(reply["skipped"].get<std::string>()));
  }
  // After an exception nothing says that the GPU's context, or the module's state, is still sound.
  give_up(side_status::error, "failed: " + reply.value("fault", ""));
}

const gpu::device_list& worker_link::devices() {
  if (devices_) { return *devices_; }
  try {
    return devices_.emplace(ask<gpu::device_list>("devices", true));
  } catch (const worker_fault& fault) { return devices_.emplace(gpu::device_list{.why_none = fault.what()}); }
}

std::string worker_link::arch_of(int device) {
  const auto& found = devices().devices;
  return device < static_cast<int>(found.size()) ? found[device].arch : "sm_90";
}

std::vector<workload_type> worker_link::workloads_in(const loadable& module, const std::string& about) {
  try {
    return ask<std::vector<workload_type>>("workloads", module);
  } catch (const worker_fault& fault) { fail_unmeasured("cannot load {}: {}", about, fault.what()); }
}

std::vector<case_outline> worker_link::outline(const outline_request& request, const std::string& about) {
  try {
    return ask<std::vector<case_outline>>("outline", request);
  } catch (const worker_fault& fault) { fail_unmeasured("cannot describe the cases of {}: {}", about, fault.what()); }
}

case_report worker_link::run(const case_order& order, double launch_limit_s) {
  return ask<case_report>("run", order, launch_limit_s);
}

}  // namespace kduel
