// One side of one case, in its player. Every launch goes: poison, restore, before_each, flush, launch, collect,
// compare.
#pragma once

#include <kduel/measure/launch_log.hpp>
#include <kduel/player/case_buffers.hpp>
#include <kduel/player/step_runner.hpp>

namespace kduel {

class contender {
 public:
  contender(workbench& bench, protocol::open_side opened);

  /// Only a Python case has a `layout`.
  void set_up(const std::optional<call_layout>& layout);
  void expect(std::optional<answer> right, std::optional<call_layout> layout);

  /// Stops at the first launch that is wrong, or that needs the workload's own check.
  protocol::launched launch(const protocol::launch& wanted);

  std::vector<launch_time> take_times(double usual_gap_s);

  /// Of the traced launches whose times have been taken.
  [[nodiscard]] launched_list list_work() const;

 private:
  /// By place, and then by buffer.
  using buffer_pointers = std::map<abi::place, std::vector<void*>>;

  void open_buffers(places needed);
  void take_layout(call_layout layout);
  void compile_python();
  check_report check_returned(std::uint8_t poison, protocol::launched& report);
  check_report compare(output_memory outputs, std::uint8_t poison);
  [[nodiscard]] std::uint8_t next_poison() const;
  double run_step(abi::variant_stage stage, step_runner& runner, const buffer_pointers& pointers);
  void prepare_cache(bool is_fresh);
  void launch_checked(const protocol::launch& wanted, protocol::launched& report);
  void launch_for_profiler(bool is_last);
  void launch_for_sanitizer();

  workbench* bench_;
  protocol::open_side opened_;
  std::unique_ptr<description> declared_;
  const declared_variant* variant_ = nullptr;
  abi::place where_ = abi::place::host;
  std::map<abi::place, case_buffers> buffers_;
  buffer_pointers pointers_;
  step_runner steps_;
  std::optional<call_layout> layout_;
  std::optional<answer> right_;
  std::size_t launches_ = 0;
  std::vector<std::shared_ptr<launch_time>> times_;
  launch_log log_;
};

}  // namespace kduel
