#include <kduel/gpu/monitor.hpp>

#include <dlfcn.h>

#include <array>

namespace kduel::gpu {

// Many toolkits lack nvml.h, so the few constants of its stable interface are stated here.
namespace {
constexpr int sm_clock = 1;
constexpr int insufficient_size = 7;
constexpr unsigned long long power_cap = 0x4;
constexpr unsigned long long hardware_slowdown = 0x8;
constexpr unsigned long long thermal_or_power_brake = 0x20 | 0x40 | 0x80;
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

unsigned monitor::process_count() const {
  unsigned count = 0;
  const int status = call("nvmlDeviceGetComputeRunningProcesses_v3", device_, &count, static_cast<void*>(nullptr));
  return status == insufficient_size ? count : 0;
}

std::string monitor::driver_version() const {
  std::array<char, 96> version{};
  call("nvmlSystemGetDriverVersion", version.data(), static_cast<unsigned>(version.size()));
  return version.data();
}

}  // namespace kduel::gpu
