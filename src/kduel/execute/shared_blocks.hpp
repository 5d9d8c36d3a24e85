// The memory that players share. The supervisor never maps it: it only hands out addresses and descriptors.
#pragma once

#include <kduel/base/files.hpp>
#include <kduel/protocol/messages.hpp>

#include <functional>

namespace kduel {

class player_link;

class shared_blocks {
 public:
  struct block {
    protocol::block_granted granted;
    descriptor file;  // none until a player has made it
    std::vector<std::weak_ptr<player_link>> users;
  };

  /// The block of that name. If it is too small, the other players forget it first, and it has to be made anew.
  block& grant(protocol::block_wanted wanted, const std::shared_ptr<player_link>& asker);

  /// Between cases. Small blocks are kept, since making one takes as long as a short case does.
  void release(std::size_t bytes_to_keep);

 private:
  static void recall(protocol::block_name name, const block& held, const player_link* except);
  [[nodiscard]] std::uint64_t free_address(abi::place where, std::size_t bytes) const;

  std::map<protocol::block_name, block> blocks_;
};

}  // namespace kduel
