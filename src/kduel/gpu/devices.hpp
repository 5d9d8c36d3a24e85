// The GPUs of this machine.
#pragma once

#include <kduel/measure/machine.hpp>

#include <string>

namespace kduel::gpu {

struct device_facts {
  std::string name;
  std::string uuid;
  std::string pci_id;
  std::string arch;  // "sm_90"
  std::uint64_t memory_bytes = 0;
};

struct device_list {
  std::vector<device_facts> devices;
  std::string driver;
  std::string why_none;
};

/// Creates no context, so it does not disturb whoever is using a card.
device_list list_devices();

/// Makes `device` the current one for this thread, and so for every module.
std::unique_ptr<machine> make_machine(int device);

}  // namespace kduel::gpu
