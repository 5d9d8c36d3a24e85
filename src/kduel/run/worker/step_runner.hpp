// Calls a workload's steps, and answers what they ask for: buffers, scratch, state and notes.
#pragma once

#include <kduel/run/worker/case_memory.hpp>

namespace kduel {

/// Temporary memory that all steps of a case share, so that placement favours no side. By place, then by call order.
using scratch_pool = std::array<std::vector<guarded_block>, 2>;

/// One for each side, and one for the generators and the reference.
class step_runner final : private abi::context {
 public:
  step_runner(const description& declared, case_memory& memory, scratch_pool& pool)
      : declared_(&declared), memory_(&memory), pool_(&pool) {}

  void generate(const declared_step& generator, int only, std::uint64_t generator_seed);

  /// Does whatever `call` would otherwise have to do first, so that a timed call does nothing else.
  void bind(abi::place where);
  void call(const declared_step& step);

  /// Binds, calls and waits, unless there is no such step.
  void run(const declared_step& step);

  /// Poisons the scratch that the last launch used, and returns it. Until scratch_damage, new scratch is poisoned too.
  std::vector<region> poison_scratch(abi::place where, std::uint8_t pattern);
  void launch_watched(const declared_step& launch);
  std::string scratch_damage(abi::place where);

  named_values notes;
  bool takes_notes = true;

 private:
  void* scratch(std::size_t bytes) override;
  void* state(std::size_t bytes) override;
  void note(abi::text name, abi::value noted) override;
  void set_used(int buffer, std::size_t count) override { memory_->set_used(buffer, count); }

  void enter(const declared_step& step, const std::vector<void*>& pointers);
  [[nodiscard]] std::size_t site() const { return static_cast<std::size_t>(where_); }

  const description* declared_;
  case_memory* memory_;
  scratch_pool* pool_;
  std::array<std::vector<void*>, 2> pointers_;
  scratch_pool state_;

  abi::place where_ = abi::place::host;
  std::size_t next_scratch_ = 0;
  std::size_t next_state_ = 0;

  bool watching_ = false;
  std::uint8_t poison_ = 0;
  std::vector<std::size_t> launch_scratch_;  // the sizes that the last watched launch asked for
  std::vector<guarded_block> outgrown_;      // kept while a watched launch may still be looking at them
};

}  // namespace kduel
