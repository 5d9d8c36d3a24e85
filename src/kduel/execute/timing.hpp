// Times the sides of an open case, which have been checked, and writes what it finds into the result.
#pragma once

#include <kduel/execute/launcher.hpp>
#include <kduel/execute/monitor.hpp>

namespace kduel {

class case_timing final : private timer {
 public:
  /// `card` may be null.
  case_timing(launcher& launches, monitor* card, std::size_t comparisons, case_result& result)
      : launches_(&launches), card_(card), comparisons_(comparisons), result_(&result) {}

  /// Needs the right answer, for its length. Any side's launch needs this first.
  void measure_floor(abi::place where);

  /// Finds out how the side can be timed.
  void prepare(std::size_t side);

  void time_pair(std::size_t old_side, std::size_t new_side);
  void time_alone(std::size_t side);
  void time_heat(const std::vector<std::size_t>& sides, heat_kind kind);

  /// For the side's first launch on new inputs.
  [[nodiscard]] pacing fresh_pacing(std::size_t side) const;

  /// Whether the side's earliest launch since it was last asked, on new inputs, took far longer than the others do.
  bool was_slow_at_first(std::size_t side);

  /// After the same inputs were made once more: whether its earliest launch then was far quicker than that one.
  bool was_quick_at_first_again(std::size_t side);

  /// Records what the side put on the GPU. It comes last, so that every traced launch counts.
  void list_work(std::size_t side);

 private:
  struct timed_side {
    pacing own;
    pacing in_use;
    bool was_traced = false;
    double latest_s = 0;
    double typical_s = 0;
    double first_s = 0;  // on the latest inputs
    std::vector<launch_time> launches;
    std::size_t paid_for = 0;  // how many of `launches` have earned traced ones already
    std::vector<double> held_samples_s;
  };

  std::vector<double> time(const std::vector<std::size_t>& order) override;
  double latest(std::size_t side) override { return sides_.at(side).latest_s; }
  effort spent(std::size_t side) override { return launches_->spent(side); }
  double step(std::size_t side) override { return timers_.step_s(pacing_of(side).style); }
  double offset(std::size_t side) override;
  double now() override { return seconds_now(); }
  bool is_throttled() override;

  /// How the side was last timed.
  [[nodiscard]] pacing pacing_of(std::size_t side) const { return sides_.at(side).in_use; }
  [[nodiscard]] bool is_on_device(std::size_t side) const;
  [[nodiscard]] bool can_trace(std::size_t side) const;
  std::vector<launch_time> take_times(std::size_t side);
  double take_first(std::size_t side);
  void trace_some_more(std::size_t side);
  [[nodiscard]] bool needs_rehearsal(std::size_t side) const;
  void pin(const std::vector<std::size_t>& sides, bool pinned);

  template <class Sample>
  auto sample(const std::vector<std::size_t>& sides, Sample take);
  void record(std::size_t side, const std::vector<double>& samples_s);

  launcher* launches_;
  monitor* card_;
  std::size_t comparisons_;
  case_result* result_;
  timer_facts timers_;
  std::map<std::size_t, timed_side> sides_;
  std::optional<std::size_t> last_launched_;
};

}  // namespace kduel
