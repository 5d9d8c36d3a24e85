// A GPU's memory: of one process, or shared by several at one address.
#pragma once

#include <kduel/measure/machine.hpp>

namespace kduel::gpu {

/// Whether several processes can use the card at once, and share its memory.
bool can_share(int device);

/// These do what `machine` says of its own.
std::shared_ptr<std::byte> allocate(std::size_t bytes);
descriptor create_shared(int device, std::size_t bytes);
std::shared_ptr<std::byte> map_shared(int device, const descriptor& file, std::uint64_t address, std::size_t bytes,
                                      bool writable);

}  // namespace kduel::gpu
