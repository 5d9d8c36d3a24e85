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
  bool can_hold = false;   // its driver can keep every stream waiting, which all timers but `wall` need

  /// From Hopper on, some of a card's instructions are only in an architecture that runs on no other, as "sm_90a".
  [[nodiscard]] std::string fullest_arch() const {
    return std::stoi(arch.substr(arch.find('_') + 1)) >= 90 ? arch + "a" : arch;
  }
};

struct device_list {
  std::vector<device_facts> devices;
  std::string driver;
  std::string why_none;
};

}  // namespace kduel
