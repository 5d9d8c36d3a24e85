// Lays buffers out so that a write up to 1 MiB from any of them lands in a painted band, or on a page that faults.
#pragma once

#include <kduel/measure/machine.hpp>

#include <optional>

namespace kduel {

struct guarded {
  region memory;
  region before;
  region after;
};

/// What a block must hold for buffers of these sizes.
std::size_t guarded_bytes(std::span<const std::size_t> sizes);

/// Where those buffers and their bands lie in `block`. The same in every player.
std::vector<guarded> lay_out(const machine& owner, std::byte* block, std::span<const std::size_t> sizes);

/// Makes the rest of the block untouchable, where the machine can.
void fence_in(machine& owner, region block, std::span<const guarded> buffers);

void paint_bands(machine& owner, std::span<const guarded> buffers, std::uint64_t salt);

struct stray_write {
  std::size_t buffer = 0;
  std::string words;  // "wrote 4 bytes past the end of"
};

std::optional<stray_write> find_stray_write(machine& owner, std::span<const guarded> buffers, std::uint64_t salt);

}  // namespace kduel
