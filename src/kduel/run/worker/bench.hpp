// One case, ready to run: its inputs, its right answer, and a way to launch each side.
#pragma once

#include <kduel/run/worker/step_runner.hpp>

namespace kduel {

/// The first seed's inputs are timed. The second's are there to catch a remembered answer.
enum class input_set { first, second };

struct side_fault {
  side_status status;
  std::string message;
};

class bench {
 public:
  bench(const case_order& order, machines available, pulse& heart);

  [[nodiscard]] bool has_reference() const { return static_cast<bool>(exam_->reference); }
  [[nodiscard]] abi::place place_of(std::size_t side) const { return sides_[side].variant->where(); }
  [[nodiscard]] machine& machine_of(std::size_t side) const { return memory_.machine_at(place_of(side)); }
  [[nodiscard]] const named_values& notes_of(std::size_t side) const { return sides_[side].steps->notes; }

  void generate(input_set wanted);

  /// Each of these decides what `check` takes as the right answer for the current inputs.
  void consult_reference();
  std::optional<side_fault> consult(std::size_t oracle_side);

  /// Runs the side's set-up, unless it has already run on these inputs. Throws kduel::skipped.
  void set_up(std::size_t side);

  /// Launches the side into poisoned outputs, and says what was wrong. Leaves the inputs whole.
  std::optional<side_fault> check(std::size_t side);

  void start_watching(std::size_t side) { memory_.reset_outputs(place_of(side), poison(), poison()); }

  /// Empty unless launches have changed an input or written outside a buffer. Leaves the inputs whole.
  std::string damage_since_watching(const std::vector<std::size_t>& sides);

  /// `around` wraps the launch itself, and none of its untimed steps.
  double time(std::size_t side, const std::function<void(const machine::action&)>& around = {});

  /// The median time of reading the inputs and writing the outputs, where `side` runs, and the bytes that it moves.
  std::pair<double, std::uint64_t> measure_floor(std::size_t side);

 private:
  struct contender {
    const declared_variant* variant = nullptr;
    std::unique_ptr<step_runner> steps;
    std::optional<input_set> set_up_for;
    bool has_launched = false;
  };

  void fill_inputs();
  void load_files();
  std::optional<side_fault> launch_poisoned(std::size_t side, std::uint8_t poison);
  bool collects_stray_work(std::size_t side);
  std::optional<side_fault> compare_outputs(std::size_t side);
  std::optional<side_fault> check_once(std::size_t side);
  void launch_with_steps(std::size_t side, const machine::action& launch);
  [[nodiscard]] std::uint8_t poison() const { return inputs_ == input_set::first ? 0xa5 : 0x5a; }

  const case_order* order_;
  pulse* heart_;
  std::vector<std::unique_ptr<description>> descriptions_;  // by module
  const description* exam_;
  case_memory memory_;
  scratch_pool scratch_;
  step_runner exam_steps_;
  std::vector<contender> sides_;
  input_set inputs_ = input_set::first;
  std::vector<table> expected_;
};

}  // namespace kduel
