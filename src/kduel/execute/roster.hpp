// The players that are alive. Starting one on a GPU takes a third of a second, so they are kept from case to case.
#pragma once

#include <kduel/execute/player_link.hpp>
#include <kduel/plan/plan.hpp>

#include <list>

namespace kduel {

class roster {
 public:
  /// `environment` changes that of every player.
  explicit roster(strings environment = {}) : environment_(std::move(environment)) {}

  const device_list& devices();

  /// What to compile for: that GPU with all its instructions, or plain sm_90 if there is none.
  std::string arch_of(int device);

  /// Empty if the `trace` timer can be had.
  const std::string& why_no_trace();

  /// These two fail as not measured.
  std::vector<workload_type> workloads_in(const side_code& code);
  std::vector<case_outline> outline(const side_code& code, const std::string& workload,
                                    std::vector<named_values> cases);

  /// The player that runs those files in that seat, and in no other. Taking one may retire the least recently used.
  std::shared_ptr<player_link> take(const loadable& files, const std::string& seat);

  /// Starts one more player for those files, which the next new seat gets.
  void start_ahead(const loadable& files);

  /// Besides the keeper. Each player on a GPU costs it some hundred megabytes.
  std::size_t most_sides = 8;

  [[nodiscard]] std::size_t players_on_device() const;
  void release_memory(std::size_t bytes_to_keep) { blocks_.release(bytes_to_keep); }

  /// Whoever is taken next is a fresh player.
  void retire();

 private:
  struct entry {
    loadable files;
    std::string seat;  // empty while it has only described cases
    std::shared_ptr<player_link> player;
  };

  player_link& scout();

  strings environment_;
  shared_blocks blocks_;
  std::list<entry> entries_;            // the most recently used first
  std::shared_ptr<player_link> scout_;  // loads no module, and asks about the GPUs
  std::optional<device_list> devices_;
  std::optional<std::string> why_no_trace_;
};

}  // namespace kduel
