// What a player is doing, in memory that the supervisor maps too, so that it can tell when the player hangs or dies.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace kduel {

enum class phase { own_work, describing, generating, reference, own_check, setup, launch };

struct pulse {
  std::atomic<std::uint64_t> beats;
  std::atomic<kduel::phase> phase;

  void enter(kduel::phase entered) {
    phase = entered;
    ++beats;
  }
};

std::shared_ptr<pulse> map_pulse(int file);

}  // namespace kduel
