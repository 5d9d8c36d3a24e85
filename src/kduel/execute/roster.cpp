#include <kduel/execute/roster.hpp>

namespace kduel {

player_link& roster::scout() {
  if (!scout_ || !scout_->is_alive()) { scout_ = std::make_shared<player_link>(loadable{}, environment_, blocks_); }
  return *scout_;
}

const device_list& roster::devices() {
  if (devices_) { return *devices_; }
  try {
    return devices_.emplace(scout().ask(protocol::list_devices{}));
  } catch (const player_fault& fault) { return devices_.emplace(device_list{.why_none = fault.what()}); }
}

std::string roster::arch_of(int device) {
  const auto& found = devices().devices;
  return device < std::ssize(found) ? found[device].fullest_arch() : "sm_90";
}

const std::string& roster::why_no_trace() {
  if (why_no_trace_) { return *why_no_trace_; }
  try {
    return why_no_trace_.emplace(scout().ask(protocol::try_trace{}).text);
  } catch (const player_fault& fault) { return why_no_trace_.emplace(fault.what()); }
}

std::vector<workload_type> roster::workloads_in(const side_code& code) {
  try {
    return take(code.files, "")->ask(protocol::list_workloads{code.files.module}).workloads;
  } catch (const player_fault& fault) { fail_unmeasured("cannot load {}: {}", code.name, fault.what()); }
}

std::vector<case_outline> roster::outline(const side_code& code, const std::string& workload,
                                          std::vector<named_values> cases) {
  try {
    return take(code.files, "")->ask(protocol::outline_cases{code.files.module, workload, std::move(cases)}).outlines;
  } catch (const player_fault& fault) {
    fail_unmeasured("cannot describe the cases of {}: {}", code.name, fault.what());
  }
}

std::shared_ptr<player_link> roster::take(const loadable& files, const std::string& seat) {
  std::erase_if(entries_, [](const entry& one) { return !one.player->is_alive(); });
  const auto sitting_in = [&](const std::string& wanted) {
    return std::ranges::find_if(entries_, [&](const entry& one) { return one.seat == wanted && one.files == files; });
  };
  auto found = sitting_in(seat);
  if (found == entries_.end()) { found = sitting_in(""); }
  if (found == entries_.end()) {
    for (; entries_.size() > most_sides; entries_.pop_back()) {
      entries_.back().player->hang_up();
      entries_.back().player->wait_for_exit();
    }
    found = entries_.insert(entries_.end(), {files, seat, std::make_shared<player_link>(files, environment_, blocks_)});
  }
  found->seat = seat;
  entries_.splice(entries_.begin(), entries_, found);
  return found->player;
}

void roster::start_ahead(const loadable& files) {
  if (entries_.size() > most_sides) { return; }
  entries_.push_back({files, "", std::make_shared<player_link>(files, environment_, blocks_)});
}

std::size_t roster::players_on_device() const {
  return std::ranges::count_if(entries_, [](const entry& one) { return one.player->uses_device(); });
}

void roster::retire() {
  if (scout_) { entries_.push_back({.player = std::move(scout_)}); }
  for (const auto& one : entries_) { one.player->hang_up(); }
  for (const auto& one : entries_) { one.player->wait_for_exit(); }
  entries_.clear();
  blocks_.release(0);
}

}  // namespace kduel
