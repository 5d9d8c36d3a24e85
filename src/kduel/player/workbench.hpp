// What a player has for all its cases: the two machines, their tools, and its view of the shared memory.
#pragma once

#include <kduel/measure/stopwatch.hpp>
#include <kduel/player/guard_bands.hpp>
#include <kduel/protocol/channel.hpp>
#include <kduel/protocol/messages.hpp>
#include <kduel/protocol/pulse.hpp>

namespace kduel {

/// One of the two places.
struct station {
  station(std::unique_ptr<machine> given, std::unique_ptr<checker> its_checker)
      : runs(std::move(given)), checks(std::move(its_checker)), times(runs->queue()) {}

  std::unique_ptr<machine> runs;
  std::unique_ptr<checker> checks;
  stopwatch times;
};

class workbench {
 public:
  workbench(channel& supervisor, pulse& doing);

  void start_device(int device);
  [[nodiscard]] bool has_device() const { return device_.has_value(); }
  station& at(abi::place where);
  machine& machine_at(abi::place where) { return *at(where).runs; }
  void enter(phase entered) { doing_->enter(entered); }

  /// The block that every player sees under that name, of at least that size.
  region shared_block(protocol::block_name name, std::size_t bytes, bool writable = true);

  /// The `number`-th block of scratch. It holds whatever was last left in it.
  std::byte* scratch(abi::place where, int number, std::size_t bytes);

  /// The same, with its bands.
  guarded guarded_scratch(abi::place where, int number, std::size_t bytes);

  void forget(const std::vector<protocol::block_name>& names);
  void close_case();

  bool is_alone = false;

 private:
  struct block {
    std::shared_ptr<std::byte> memory;
    std::size_t bytes = 0;
    bool is_shared = false;
    guarded scratch;  // the most that this case has asked of it
  };

  block& obtain(protocol::block_name name, std::size_t bytes, bool writable);
  block map_from_supervisor(protocol::block_name name, std::size_t bytes, bool writable);

  channel* supervisor_;
  pulse* doing_;
  station host_;
  std::optional<station> device_;
  std::map<protocol::block_name, block> blocks_;
};

}  // namespace kduel
