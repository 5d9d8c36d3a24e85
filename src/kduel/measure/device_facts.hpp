// What is known of this machine's GPUs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kduel {

struct device_facts {
  std::string name;
  std::string uuid;
  std::string pci_id;
  std::string arch;  // "sm_90"
  std::uint64_t memory_bytes = 0;
  bool can_share = false;  // several players can use it at once, on the same memory
};

struct device_list {
  std::vector<device_facts> devices;
  std::string driver;
  std::string why_none;
};

}  // namespace kduel
