#include <kduel/execute/shared_blocks.hpp>

#include <kduel/execute/player_link.hpp>
#include <kduel/measure/machine.hpp>

namespace kduel {

void shared_blocks::recall(protocol::block_name name, const block& held, const player_link* except) {
  for (const auto& user : held.users) {
    const auto player = user.lock();
    if (player && player.get() != except) { player->ask_if_alive(protocol::forget_blocks{{name}}); }
  }
}

std::uint64_t shared_blocks::free_address(abi::place where, std::size_t bytes) const {
  std::map<std::uint64_t, std::size_t> taken;
  for (const auto& [name, held] : blocks_) {
    if (name.where == where) { taken[held.granted.address] = held.granted.bytes; }
  }
  std::uint64_t address = where == abi::place::host ? shared_host_start : shared_device_start;
  for (const auto& [start, size] : taken) {
    if (address + bytes + shared_granule <= start) { break; }
    address = start + size + shared_granule;
  }
  return address;
}

shared_blocks::block& shared_blocks::grant(protocol::block_wanted wanted, const std::shared_ptr<player_link>& asker) {
  const auto found = blocks_.find(wanted.name);
  if (found != blocks_.end() && found->second.file && found->second.granted.bytes >= wanted.bytes) {
    found->second.users.push_back(asker);
    return found->second;
  }
  if (found != blocks_.end()) {
    recall(found->first, found->second, asker.get());
    blocks_.erase(found);
  }
  const std::size_t bytes = (wanted.bytes + shared_granule - 1) / shared_granule * shared_granule;
  const std::uint64_t address = free_address(wanted.name.where, bytes);
  return blocks_[wanted.name] = {{address, bytes}, descriptor(), {asker}};
}

void shared_blocks::release(std::size_t bytes_to_keep) {
  std::erase_if(blocks_, [&](const auto& named) {
    const block& held = named.second;
    if (held.file && held.granted.bytes <= bytes_to_keep) {
      bytes_to_keep -= held.granted.bytes;
      return false;
    }
    recall(named.first, held, nullptr);
    return true;
  });
}

}  // namespace kduel
