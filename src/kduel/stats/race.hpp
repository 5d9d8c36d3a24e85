// Finds the fastest of many candidates with few launches. They meet in heats, where each round launches all who are
// still in contention, and the winner of one heat goes on to the next.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace kduel {

enum class heat_kind { qualifying, final };

/// How far a candidate is behind another, as the logarithm of the ratio of their times.
struct standing {
  double gap = 0;
  double least_gap = 0;  // that its launches leave room for
  double most_gap = 0;
};

/// `times[i]` has a time for each round until entrant i left the heat. All are measured from the fastest that stayed.
std::vector<standing> standings_of(std::span<const std::vector<double>> times);

/// The entrants that the next round launches; none once the heat is decided.
std::vector<std::size_t> next_round(std::span<const std::vector<double>> times, double threshold, heat_kind kind);

/// Says who meets whom. Those who qualify meet again in a final, and only its launches decide.
class tournament {
 public:
  explicit tournament(double threshold) : threshold_(threshold) {}

  void enter(std::size_t candidate) { stage_.waiting.push_back(candidate); }

  [[nodiscard]] std::size_t waiting() const { return stage_.waiting.size(); }

  /// The leader and some who wait, at most `seats` in all, which must be two or more. Empty if nobody waits.
  [[nodiscard]] std::vector<std::size_t> next_heat(std::size_t seats);

  /// `times` are those of that heat's entrants, and empty for one that failed, which is out for good.
  /// `threshold` is the least difference that its timer could tell.
  void record(std::span<const std::size_t> heat, std::span<const std::vector<double>> times, double threshold);

  /// Enters those who may be the best, once nobody waits. False if there is a choice, or nobody is left.
  bool call_final();

  [[nodiscard]] heat_kind kind() const { return qualifying_ ? heat_kind::final : heat_kind::qualifying; }

  /// The winner of the final, and then those within the threshold of it, from the fastest. Empty if all have failed.
  [[nodiscard]] std::vector<std::size_t> best() const { return within_threshold(stage_, &standing::gap); }

 private:
  struct stage {
    std::deque<std::size_t> waiting;
    std::map<std::size_t, standing> placed;  // all from one point, which need not be the leader

    [[nodiscard]] std::optional<std::size_t> leader() const;
  };

  [[nodiscard]] std::vector<std::size_t> within_threshold(const stage& of, double standing::* gap) const;

  double threshold_;
  stage stage_;
  std::optional<stage> qualifying_;  // once it is over: those who have not been in a final
};

}  // namespace kduel
