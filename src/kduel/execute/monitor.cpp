#include <kduel/execute/monitor.hpp>

#include <dlfcn.h>

#include <algorithm>
#include <array>

namespace kduel {

// Many toolkits lack nvml.h, so the few constants of its stable interface are stated here.
namespace {
constexpr int sm_clock = 1;
constexpr unsigned long long power_cap = 0x4;
constexpr unsigned long long hardware_slowdown = 0x8;
constexpr unsigned long long thermal_or_power_brake = 0x20 | 0x40 | 0x80;

struct process_info {
  unsigned id;
  unsigned long long memory_bytes;
  std::array<unsigned, 2> instances;
};
}  // namespace

template <class... Arguments>
int monitor::call(const char* name, Arguments... arguments) const {
  void* function = library_ != nullptr ? ::dlsym(library_, name) : nullptr;
  return function != nullptr ? reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) : -1;
}

monitor::monitor(const std::string& pci_id) : library_(::dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL)) {
  if (call("nvmlInit_v2") != 0 || call("nvmlDeviceGetHandleByPciBusId_v2", pci_id.c_str(), &device_) != 0) {
    library_ = nullptr;
  }
  call("nvmlDeviceGetMaxClockInfo", device_, sm_clock, &top_clock_mhz_);
}

std::optional<monitor::reading> monitor::read_clock() const {
  unsigned mhz = 0;
  if (call("nvmlDeviceGetClockInfo", device_, sm_clock, &mhz) != 0) { return std::nullopt; }
  // A card under load often touches its power cap at next to full speed, which harms nothing.
  unsigned long long reasons = 0;
  if (mhz < 0.9 * top_clock_mhz_) { call("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &reasons); }
  return reading{static_cast<double>(mhz), (reasons & (power_cap | hardware_slowdown | thermal_or_power_brake)) != 0};
}

std::optional<std::vector<unsigned>> monitor::process_ids(const char* query) const {
  std::vector<process_info> found(1024);
  auto count = static_cast<unsigned>(found.size());
  if (call(query, device_, &count, found.data()) != 0) { return std::nullopt; }
  std::vector<unsigned> ids(count);
  std::transform(found.begin(), found.begin() + count, ids.begin(), [](const process_info& one) { return one.id; });
  return ids;
}

std::optional<unsigned> monitor::other_processes(std::size_t own) const {
  // In a container the ids are not those that kduel knows, so its own players can only be counted.
  const auto computing = process_ids("nvmlDeviceGetComputeRunningProcesses_v3");
  const auto drawing = process_ids("nvmlDeviceGetGraphicsRunningProcesses_v3");
  if (!computing || !drawing || computing->size() < own) { return std::nullopt; }
  const auto only_draws = [&](unsigned id) { return std::ranges::count(*computing, id) == 0; };
  return computing->size() - own + std::ranges::count_if(*drawing, only_draws);
}

std::string monitor::driver_version() const {
  std::array<char, 96> version{};
  call("nvmlSystemGetDriverVersion", version.data(), static_cast<unsigned>(version.size()));
  return version.data();
}

}  // namespace kduel
