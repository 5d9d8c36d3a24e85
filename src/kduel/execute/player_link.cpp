#include <kduel/execute/player_link.hpp>

#include <kduel/base/clock.hpp>
#include <kduel/base/file_state.hpp>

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
    case phase::own_check: return "the workload's own check";
    case phase::setup: return "its set-up";
    case phase::launch: return "its launch";
    case phase::own_work: break;
  }
  return "its process";
}

command command_for(const loadable& files, const strings& environment) {
  // A rebuild may have replaced the program's file; the running one can still be reached through /proc.
  command player{
      {fs::exists(own_program()) ? own_program() : "/proc/self/exe", player_argument}, files.folder, environment};
  if (!files.program.empty()) { player.arguments = files.program; }
  player.fixed_addresses = true;
  player.environment.insert(player.environment.end(), files.environment.begin(), files.environment.end());
  if (!files.folder.empty()) { player.environment.push_back("PWD=" + files.folder); }
  // Loaded first, as in a program that linked them. Otherwise kduel's libraries would displace their functions.
  const std::string outer = environment_variable("LD_PRELOAD");
  if (!files.libraries.empty()) {
    player.environment.push_back(fmt::format("{}={}", outer_preload_variable, outer));
    player.environment.push_back(fmt::format("LD_PRELOAD={}:{}", outer, join(files.libraries, ":")));
  }
  return player;
}
}  // namespace

player_link::player_link(const loadable& files, const strings& environment, shared_blocks& blocks) : blocks_(&blocks) {
  for (const auto& [file, stamp] : files.stamps) {
    if (stamp_of(fs::weakly_canonical(file)) != stamp) {
      fail_unmeasured("{} changed while kduel was running; run again", fs::path(file).filename().string());
    }
  }
  const descriptor pulse_file(::memfd_create("kduel-pulse", MFD_CLOEXEC));
  pulse_ = map_pulse(pulse_file.get());
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail_unmeasured("cannot start a process: {}", system_message());
  }
  channel_ = channel(descriptor(ends[0]));
  const descriptor far_end(ends[1]);
  // What a workload prints goes with the messages, and cannot get into a table.
  process_.emplace(command_for(files, environment),
                   std::vector{-1, STDERR_FILENO, STDERR_FILENO, far_end.get(), pulse_file.get()});
}

void player_link::wait_for_exit() {
  for (const double deadline = seconds_now() + 60; process_ && !process_->has_ended() && seconds_now() < deadline;) {
    stop_if_interrupted();
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  process_.reset();
}

void player_link::give_up(side_status status, const std::string& what) {
  process_.reset();
  throw player_fault(status, subject_of(pulse_->phase) + " " + what);
}

std::string player_link::await_line(double launch_limit_s) {
  std::uint64_t beats = pulse_->beats;
  double last_look = seconds_now();
  double silent_s = 0;
  for (bool alive = true; alive;) {
    stop_if_interrupted();
    if (auto line = channel_.take_line()) { return std::move(*line); }
    if (pollfd readable{channel_.socket(), POLLIN, 0}; ::poll(&readable, 1, 50) > 0) {
      alive = channel_.read_more();
      continue;
    }
    alive = !process_->has_ended();  // a child of its own may still hold the socket open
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
  // It closes the socket a moment before it ends, and killing it then would hide its status.
  for (const double deadline = seconds_now() + 5; !process_->has_ended() && seconds_now() < deadline;) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  const std::string ending = process_->finish().ending;
  stop_if_interrupted();  // a signal to the whole job also reaches the player, and is not the side's fault
  give_up(side_status::error, ending.empty() ? "exited with status 0" : ending);
}

protocol::reply player_link::await_reply(double launch_limit_s) {
  for (shared_blocks::block* granted = nullptr;;) {
    const std::string line = await_line(launch_limit_s);
    protocol::reply answer;
    try {
      answer = protocol::decode_reply(line);
    } catch (const std::exception&) { give_up(side_status::error, "damaged the process that it ran in"); }
    if (const auto* wanted = std::get_if<protocol::block_wanted>(&answer)) {
      granted = &blocks_->grant(*wanted, shared_from_this());
      channel_.send(encode(protocol::request{granted->granted}), granted->file.get());
    } else if (std::holds_alternative<protocol::block_made>(answer) && granted != nullptr) {
      granted->file = channel_.take_file();
    } else if (const auto* thrown = std::get_if<protocol::thrown>(&answer)) {
      if (thrown->is_skip) { throw player_fault(side_status::skipped, thrown->message); }
      // After an exception nothing says that the GPU's context, or the module's state, is still sound.
      give_up(side_status::error, "failed: " + thrown->message);
    } else {
      return answer;
    }
  }
}

protocol::reply player_link::exchange(const protocol::request& request, double launch_limit_s) {
  if (!is_alive()) { throw player_fault(side_status::error, "its process ended between two requests"); }
  if (std::exchange(is_starting_device_, false)) { await_reply(0); }
  channel_.send(encode(request));  // if the player has gone, waiting for its reply says how
  const auto* launch = std::get_if<protocol::launch>(&request);
  if (launch == nullptr || launch->how.style != timing_style::from_call) { channel_.stay_awake(2); }
  return await_reply(launch_limit_s);
}

void player_link::ask_if_alive(const protocol::request& request) {
  try {
    exchange(request, 0);
  } catch (const player_fault&) { process_.reset(); }
}

void player_link::start_device(int device) {
  if (std::exchange(uses_device_, true)) { return; }
  channel_.send(encode(protocol::request{protocol::start_device{device}}));
  is_starting_device_ = true;
}

}  // namespace kduel
