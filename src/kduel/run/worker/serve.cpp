#include <kduel/run/worker/serve.hpp>

#include <kduel/run/protocol_json.hpp>
#include <kduel/run/worker/loader.hpp>
#include <kduel/run/worker/run_case.hpp>
#include <kduel/workload/errors.hpp>

#include <fcntl.h>

#include <future>

namespace kduel {

namespace {
/// The words of the exception that is being handled.
std::string current_message() {
  try {
    throw;
  } catch (const std::exception& problem) { return problem.what(); } catch (const char* text) {
    return text;
  } catch (...) { return "an exception that is not a std::exception"; }
}

case_outline outline_of(const outline_request& request, const named_values& axes) {
  try {
    return describe_case(request.module, request.workload, axes)->outline();
  } catch (const skipped& reason) { return {declaration::skipped, reason.what()}; } catch (const refused& cause) {
    return {declaration::refused, cause.what()};
  } catch (...) { return {declaration::failed, "the workload function failed: " + current_message()}; }
}

class server {
 public:
  json answer(const json& request) {
    heart_->enter(phase::own_work);
    try {
      return {{"answer", dispatch(request)}};
    } catch (const skipped& reason) { return {{"skipped", reason.what()}}; } catch (...) {
      return {{"fault", current_message()}};
    }
  }

 private:
  json dispatch(const json& request) {
    if (request.contains("devices")) { return gpu::list_devices(); }
    if (request.contains("run")) { return run(request["run"].get<case_order>()); }
    heart_->enter(phase::describing);
    if (request.contains("workloads")) { return workloads_in(request["workloads"].get<loadable>()); }
    const auto wanted = request.at("outline").get<outline_request>();
    std::vector<case_outline> outlines;
    for (const auto& axes : wanted.cases) {
      heart_->enter(phase::describing);
      outlines.push_back(outline_of(wanted, axes));
    }
    return outlines;
  }

  case_report run(const case_order& order) {
    if (order.device && !device_) {
      // Each of the two takes a good part of a second to start.
      auto starting = std::async(std::launch::async, [&] { return gpu::monitor(order.pci_id); });
      device_ = gpu::make_machine(*order.device);
      card_ = starting.get();
    }
    const gpu::monitor* card = order.device ? &card_.value() : nullptr;
    case_report report{run_case(order, {host_.get(), order.device ? device_.get() : nullptr}, card, *heart_)};
    if (card != nullptr) {
      report.driver = card->driver_version();
      report.other_processes = std::max(card->process_count(), 1U) - 1;
    }
    return report;
  }

  pulse* heart_ = map_pulse(worker_pulse);
  std::unique_ptr<machine> host_ = make_host_machine();
  std::unique_ptr<machine> device_;
  std::optional<gpu::monitor> card_;
};
}  // namespace

int serve_requests() {
  ::fcntl(worker_channel, F_SETFD, FD_CLOEXEC);
  std::FILE* requests = ::fdopen(worker_channel, "r");
  if (requests == nullptr) { fail_input("{} is for kduel's own use", worker_argument); }
  server worker;
  char* line = nullptr;
  std::size_t capacity = 0;
  for (ssize_t length = 0; (length = ::getline(&line, &capacity, requests)) > 0;) {
    const json reply = worker.answer(parse_json({line, static_cast<std::size_t>(length)}));
    std::fflush(stdout);  // what a workload printed
    if (!write_all(worker_channel, dump(reply) + "\n")) { break; }
  }
  std::free(line);
  return 0;
}

}  // namespace kduel
