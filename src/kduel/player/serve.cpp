#include <kduel/player/serve.hpp>

#include <kduel/base/process.hpp>
#include <kduel/gpu/devices.hpp>
#include <kduel/gpu/trace.hpp>
#include <kduel/player/contender.hpp>
#include <kduel/player/keeper.hpp>
#include <kduel/player/loader.hpp>
#include <kduel/player/processors.hpp>
#include <kduel/workload/errors.hpp>

#include <fcntl.h>

namespace kduel {

namespace {
using namespace protocol;

/// The words of the exception that is being handled.
std::string current_message() {
  try {
    throw;
  } catch (const std::bad_alloc&) { return "too little host memory"; } catch (const std::exception& problem) {
    return problem.what();
  } catch (const char* text) { return text; } catch (...) {
    return "an exception that is not a std::exception";
  }
}

case_outline outline_of(const outline_cases& wanted, const named_values& axes) {
  try {
    return describe_case(wanted.module, wanted.workload, axes)->outline();
  } catch (const skipped& reason) { return {declaration::skipped, reason.what()}; } catch (const refused& cause) {
    return {declaration::refused, cause.what()};
  } catch (...) { return {declaration::failed, "the workload function failed: " + current_message()}; }
}

class player {
 public:
  explicit player(channel& supervisor) : bench_(supervisor, *doing_) {}

  reply answer(request asked) {
    bench_.enter(phase::own_work);
    try {
      return std::visit(
          [&](auto& one) -> reply {
            enter_folder(one);
            return handle(std::move(one));
          },
          asked);
    } catch (const skipped& reason) { return thrown{reason.what(), true}; } catch (...) {
      return thrown{current_message()};
    }
  }

  [[nodiscard]] bool is_host_timed() const { return is_host_timed_; }

 private:
  /// Where sides share a player, each still works in its own revision's folder.
  template <class Request>
  void enter_folder(const Request& asked) {
    std::string seat;  // the keeper's has no name
    if constexpr (requires { asked.side; }) { seat = asked.side; }
    if constexpr (requires { asked.folder; }) { folders_[seat] = asked.folder; }
    if (const std::string& folder = folders_[seat]; !folder.empty()) { fs::current_path(folder); }
  }

  static device_list handle(list_devices /*asked*/) { return gpu::list_devices(); }
  static remark handle(try_trace /*asked*/) { return {gpu::why_no_trace()}; }
  static done handle(block_granted /*asked*/) { throw std::logic_error("a block that nobody asked for"); }

  static pinned handle(pin asked) {
    const int core = asked.where_it_is ? current_core() : asked.core;
    pin_to(core);
    return {core};
  }

  workload_list handle(const list_workloads& asked) {
    bench_.enter(phase::describing);
    return {workloads_in(asked.module)};
  }

  outline_list handle(const outline_cases& asked) {
    outline_list list;
    for (const auto& axes : asked.cases) {
      bench_.enter(phase::describing);
      list.outlines.push_back(outline_of(asked, axes));
    }
    return list;
  }

  done handle(start_device asked) {
    bench_.start_device(asked.device);
    return {};
  }

  done handle(const forget_blocks& asked) {
    bench_.forget(asked.names);
    return {};
  }

  done handle(close_case /*asked*/) {
    bench_.enter(phase::describing);  // the destructors of the workload's lambdas run
    is_host_timed_ = false;
    sides_.clear();
    keeper_.reset();
    bench_.close_case();
    pin_to(-1);
    return {};
  }

  case_opened handle(open_keeper asked) {
    bench_.is_alone = asked.is_alone;
    return {keeper_.emplace(bench_, std::move(asked)).buffers(), gpu::is_under_sanitizer()};
  }

  generated handle(generate asked) { return {keeper_.value().generate(asked.input_set), keeper_.value().layout()}; }
  answer_kept handle(const keep_answer& asked) { return keeper_.value().keep_answer(asked); }
  remark handle(vet_tolerances asked) { return {keeper_.value().passed_by_zeros(std::move(asked.old_errors))}; }
  remark handle(const run_own_checks& asked) { return {keeper_.value().run_own_checks(asked.where, asked.outputs)}; }
  remark handle(inspect /*asked*/) { return {keeper_.value().inspect()}; }
  floor_time handle(time_floor asked) { return keeper_.value().time_floor(asked); }

  done handle(const open_side& asked) {
    sides_.try_emplace(asked.side, bench_, asked);
    return {};
  }

  done handle(const set_up& asked) {
    is_host_timed_ = false;
    sides_.at(asked.side).set_up(asked.layout);
    return {};
  }

  done handle(expect asked) {
    sides_.at(asked.side).expect(std::move(asked.right), std::move(asked.layout));
    return {};
  }

  launched handle(const launch& asked) {
    is_host_timed_ = asked.how.style == timing_style::from_call;
    return sides_.at(asked.side).launch(asked);
  }

  launch_times handle(const take_times& asked) { return {sides_.at(asked.side).take_times(asked.usual_gap_s)}; }
  work_list handle(const list_work& asked) { return {sides_.at(asked.side).list_work()}; }

  std::shared_ptr<pulse> doing_ = map_pulse(player_pulse);
  workbench bench_;
  bool is_host_timed_ = false;
  std::map<std::string, std::string> folders_;
  std::optional<keeper> keeper_;
  std::map<std::string, contender> sides_;
};

/// Programs that a workload starts must not get its libraries, nor the way to the supervisor.
void hide_from_children() {
  if (::fcntl(player_socket, F_SETFD, FD_CLOEXEC) != 0) { fail_input("{} is for kduel's own use", player_argument); }
  if (const char* outer = std::getenv(outer_preload_variable)) { ::setenv("LD_PRELOAD", outer, 1); }
}
}  // namespace

int serve_requests() {
  hide_from_children();
  channel supervisor{descriptor(player_socket)};
  player playing(supervisor);
  while (supervisor.read_more()) {
    while (const auto line = supervisor.take_line()) {
      const reply answered = playing.answer(decode_request(*line));
      std::fflush(stdout);  // what a workload printed
      supervisor.send(encode(answered));
    }
    constexpr int least_cores = 6;  // two sides, their keeper and the supervisor, with some to spare
    if (!playing.is_host_timed()) { supervisor.stay_awake(least_cores); }
  }
  return 0;
}

}  // namespace kduel
