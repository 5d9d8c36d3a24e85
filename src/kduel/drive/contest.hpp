// The candidates for one case of `kduel tune`: plans their heats, and keeps what each heat shows of them.
#pragma once

#include <kduel/execute/supervisor.hpp>

namespace kduel {

class contest {
 public:
  /// `id` lacks the tuned axes.
  contest(case_id id, double threshold) : id_(std::move(id)), race_(threshold) {}

  /// Each new side of `planned` is a candidate, unless it cannot run. What becomes of them is written to `record`.
  void enter(const planned_case& planned, case_result& record);

  /// Runs heats of so many players, for as long as `least_waiting` candidates wait for one.
  void run_heats(supervisor& measuring, std::size_t seats, std::size_t least_waiting);

  [[nodiscard]] std::size_t waiting() const { return race_.waiting(); }

  /// False once there is no more to do but conclude.
  bool call_final() { return race_.call_final(); }

  tuned_case conclude();

 private:
  struct candidate {
    planned_side side;
    named_values choice;
    case_result* record = nullptr;
    std::size_t position = 0;  // among its sides

    [[nodiscard]] side_result& recorded() const { return record->sides[position]; }
  };

  /// Who gives the answer where there is no reference: the sweep's old side, or else the first candidate that runs.
  [[nodiscard]] std::optional<std::size_t> first_standing() const;

  [[nodiscard]] planned_case plan_heat(const std::vector<std::size_t>& heat) const;
  void run_heat(supervisor& measuring, const std::vector<std::size_t>& heat);

  case_id id_;
  tournament race_;
  std::optional<planned_case> model_;  // the first candidate's case, whose inputs and reference serve for all
  std::optional<planned_side> old_side_;
  std::vector<candidate> candidates_;
};

}  // namespace kduel
