#include <kduel/run/supervisor.hpp>

#include <kduel/base/console.hpp>
#include <kduel/base/lock.hpp>
#include <kduel/stats/order.hpp>

#include <algorithm>

namespace kduel {

namespace {
constexpr std::chrono::hours gpu_wait_limit{4};

bool is_live(const side_result& side) { return side.status == side_status::ok; }

bool is_unconfirmed(const side_result& side) {
  return side.paired && side.paired->verdict == verdict::slower && !side.paired->confirmed;
}

/// Fails the side at `suspect`, or every live one if that is not the position of a live side.
void fail_sides(case_result& blank, int suspect, side_status status, const std::string& message) {
  const bool is_known = suspect >= 0 && suspect < std::ssize(blank.sides) && is_live(blank.sides[suspect]);
  for (auto& side : is_known ? std::span(&blank.sides[suspect], 1) : std::span(blank.sides)) {
    if (!is_live(side)) { continue; }
    side.status = status;
    side.message = message;
  }
}

/// Adds an old side's second measurement to its first, and returns where the new samples start.
std::size_t extend(side_result& first, const side_result& second) {
  const std::size_t start = first.samples_s.size();
  if (!is_live(second)) {
    first = second;
    return 0;
  }
  first.samples_s.insert(first.samples_s.end(), second.samples_s.begin(), second.samples_s.end());
  first.median_s = median(first.samples_s);
  return start;
}
}  // namespace

const gpu::device_facts* supervisor::card() {
  const auto& devices = worker_->devices().devices;
  if (devices.empty()) { return nullptr; }
  if (device_ >= static_cast<int>(devices.size())) {
    fail_input("--device {}: this machine has {} GPUs, numbered from 0", device_, devices.size());
  }
  return &devices[device_];
}

case_result supervisor::carry_out(case_order order, const planned_case& planned) {
  if (planned.needs_gpu && card() == nullptr) {
    fail_sides(order.blank, pulse::no_side, side_status::error, "no GPU: " + worker_->devices().why_none);
  } else if (planned.needs_gpu) {
    order.device = device_;
    order.pci_id = card()->pci_id;
    if (!turn_) {
      // In /tmp and not the cache, since the turn is shared with other users.
      turn_ = open_lock(fmt::format("/tmp/kduel-gpu-{}.lock", card()->uuid));
      wait_for_lock(turn_, lock_kind::exclusive, "another kduel to finish with the GPU", gpu_wait_limit);
    }
  }
  while (std::ranges::any_of(order.blank.sides, is_live)) {
    try {
      case_report report = worker_->run(order, planned.timeout_s);
      if (!report.driver.empty()) { driver_ = report.driver; }
      if (report.other_processes > other_processes_) {
        other_processes_ = report.other_processes;
        tell(notices().front());
      }
      return std::move(report.measured);
    } catch (const worker_fault& fault) { fail_sides(order.blank, fault.side, fault.status, fault.what()); }
  }
  return std::move(order.blank);
}

case_result supervisor::measure(const planned_case& planned) { return carry_out(planned.order, planned); }

bool supervisor::needs_confirming(const case_result& measured) {
  return std::ranges::any_of(measured.sides, is_unconfirmed);
}

case_result supervisor::confirm(const planned_case& planned, case_result first) {
  case_order order = planned.order;
  std::vector<bool> again(first.sides.size());
  for (std::size_t i = 0; i < again.size(); ++i) {
    const auto needs_it = [&](const auto& side) {
      return is_unconfirmed(side) && side.against == first.sides[i].label;
    };
    again[i] = is_unconfirmed(first.sides[i]) || std::ranges::any_of(first.sides, needs_it);
    if (!again[i]) { order.blank.sides[i].status = side_status::skipped; }
  }
  case_result second = carry_out(order, planned);
  first.sampling_s += second.sampling_s;

  std::map<std::string, std::size_t> second_samples_from;
  for (std::size_t i = 0; i < again.size(); ++i) {
    side_result& side = first.sides[i];
    if (again[i] && side.role == side_role::old_side) {
      second_samples_from[side.label] = extend(side, second.sides[i]);
    } else if (again[i]) {
      side = std::move(second.sides[i]);
      if (!side.paired) { continue; }
      side.paired->confirmed = true;
      side.paired->old_samples_from += second_samples_from[side.against];
      if (side.paired->verdict != verdict::slower) {
        side.message = "it was slower at first, but not in a fresh worker";
      }
    } else if (side.paired && !is_live(*first.find_side(side.against))) {
      side.paired.reset();
    }
  }
  return first;
}

strings supervisor::notices() const {
  if (other_processes_ == 0) { return {}; }
  return {fmt::format("{} other process{} on the GPU, which can disturb the timings", other_processes_,
                      other_processes_ == 1 ? " was" : "es were")};
}

}  // namespace kduel
