// Clocks, throttling and other users of a card, from NVML. Without that library every answer is "unknown".
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace kduel {

class monitor {
 public:
  /// By PCI id, since NVML numbers the cards differently from CUDA.
  explicit monitor(const std::string& pci_id);

  struct reading {
    double sm_clock_mhz = 0;
    bool throttled = false;
  };
  [[nodiscard]] std::optional<reading> read_clock() const;

  /// Compute and graphics processes on the card, beyond that many of kduel's own.
  [[nodiscard]] std::optional<unsigned> other_processes(std::size_t own) const;

  [[nodiscard]] std::string driver_version() const;

 private:
  /// Calls an NVML function by name, and returns its status: 0 for success.
  template <class... Arguments>
  int call(const char* name, Arguments... arguments) const;

  [[nodiscard]] std::optional<std::vector<unsigned>> process_ids(const char* query) const;

  void* library_ = nullptr;
  void* device_ = nullptr;
  unsigned top_clock_mhz_ = 0;
};

}  // namespace kduel
