// Calls a workload's steps, and answers what they ask for: buffers, scratch, state and notes.
#pragma once

#include <kduel/player/description.hpp>
#include <kduel/player/workbench.hpp>

namespace kduel {

/// One for each side, and one for the keeper.
class step_runner final : public abi::context {
 public:
  /// With `exact`, scratch and state are allocations of their own, whose ends a sanitizer knows.
  explicit step_runner(workbench& bench, bool exact = false) : bench_(&bench), exact_(exact) {}

  /// `pointers` are by buffer. It does not wait for the step's work.
  void call(const declared_step& step, const std::vector<void*>& pointers);

  /// Calls a launch, and remembers the scratch that it asked for. With `poison`, scratch that is new gets it at once.
  void call_launch(const declared_step& launch, const std::vector<void*>& pointers, std::optional<std::uint8_t> poison);

  /// Makes the last launch's scratch ready, so that the next does not wait for it. With `poison`, it is filled too.
  void prepare_scratch(abi::place where, std::optional<std::uint8_t> poison);

  /// After a launch whose scratch was poisoned: "wrote 4 bytes past the end of its state", or empty.
  std::string find_stray_write(abi::place launch_at);

  named_values notes;
  bool takes_notes = true;
  std::map<int, std::size_t> used;  // by buffer, where a generator says so

 private:
  struct own_block {
    std::shared_ptr<std::byte> memory;
    guarded laid_out;
  };

  struct scratch_use {
    std::size_t bytes = 0;
    std::optional<guarded> painted;
  };

  void* scratch(std::size_t bytes) override;
  void* state(std::size_t bytes) override;
  void note(abi::text name, abi::value noted) override;
  void set_used(int buffer, std::size_t count) override { used[buffer] = count; }
  void in_parallel(std::size_t count, void (*work)(void*, std::size_t, std::size_t), void* object) override;

  own_block allocate(std::size_t bytes);
  void poison_scratch(abi::place where, int number, std::uint8_t poison);

  workbench* bench_;
  bool exact_;
  std::map<abi::place, std::vector<own_block>> state_;
  std::map<abi::place, std::vector<own_block>> exact_scratch_;
  std::vector<scratch_use> launch_scratch_;

  abi::place where_ = abi::place::host;
  std::size_t next_scratch_ = 0;
  std::size_t next_state_ = 0;
  bool in_launch_ = false;
  std::optional<std::uint8_t> poison_;
};

}  // namespace kduel
