// Whole tournaments on a simulated machine, against the duels that they replace.
#include <kduel/measure/sampler.hpp>

#include <kduel/workload/rng.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <set>

namespace kduel {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

struct ills {
  const char* name = "";
  double noise = 0;
  double stall_chance = 0;  // of a launch taking much longer, by a power law
  double spread = 0;        // the slowest candidate's time over the fastest's
};

void PrintTo(const ills& machine, std::ostream* out) { *out << machine.name; }

/// Its speed wanders, and each candidate's is a little different in every new process.
class fake_machine final : public timer {
 public:
  fake_machine(std::vector<double> true_s, ills machine, std::uint64_t seed)
      : true_s_(std::move(true_s)), machine_(machine), random_(seed, 1) {}

  void start_players(const std::vector<std::size_t>& sides) {
    players_.clear();
    for (const std::size_t side : sides) { players_[side].seconds = true_s_[side] * random_.normal(1, 0.003); }
    time(sides);
  }

  std::vector<double> time(const std::vector<std::size_t>& order) override {
    std::vector<double> times;
    for (const std::size_t side : order) {
      player& own = players_.at(side);
      drift_ = 0.999 * drift_ + random_.normal(0, 0.001);
      own.latest_s = own.seconds * std::exp(drift_ + random_.normal(0, machine_.noise));
      if (random_.chance(machine_.stall_chance)) { own.latest_s *= std::pow(1 - random_.uniform(), -0.4); }
      now_ += own.latest_s + 100e-6;
      own.spent = {own.spent.launches + 1, own.spent.seconds + own.latest_s + 100e-6};
      times.push_back(own.latest_s);
    }
    launches += order.size();
    return times;
  }
  double latest(std::size_t side) override { return players_.at(side).latest_s; }
  effort spent(std::size_t side) override { return players_.at(side).spent; }
  double step(std::size_t /*side*/) override { return 32e-9; }
  double offset(std::size_t /*side*/) override { return 0; }
  double now() override { return now_; }
  bool is_throttled() override { return false; }

  std::size_t launches = 0;

 private:
  struct player {
    double seconds = 0;
    double latest_s = 0;
    effort spent{0, 0};
  };

  std::vector<double> true_s_;
  ills machine_;
  rng random_;
  std::map<std::size_t, player> players_;
  double drift_ = 0;
  double now_ = 0;
};

/// `fails` is asked of each entrant of each heat.
template <class Fails>
std::vector<std::size_t> tune(fake_machine& clock, std::size_t candidates, Fails fails) {
  tournament race(default_threshold);
  for (std::size_t candidate = 0; candidate < candidates; ++candidate) { race.enter(candidate); }
  do {
    for (auto heat = race.next_heat(8); !heat.empty(); heat = race.next_heat(8)) {
      auto live = heat;
      std::erase_if(live, [&](std::size_t candidate) { return fails(candidate, race.kind()); });
      std::vector<std::vector<double>> times(heat.size());
      clock.start_players(live);
      const auto sampled = live.empty() ? heat_times{} : sample_heat(clock, live, {}, race.kind());
      for (std::size_t i = 0; i < live.size(); ++i) {
        times[std::ranges::find(heat, live[i]) - heat.begin()] = sampled.samples_s[i];
      }
      race.record(heat, times, default_threshold);
    }
  } while (race.call_final());
  return race.best();
}

bool never(std::size_t /*candidate*/, heat_kind /*kind*/) { return false; }

class tournaments : public ::testing::TestWithParam<ills> {};

TEST_P(tournaments, choose_within_the_threshold_on_a_quarter_of_the_launches_of_duels) {
  constexpr int trials = 200;
  constexpr int duel_trials = 40;
  int good = 0;
  double raced = 0;
  double duelled = 0;
  for (int trial = 0; trial < trials; ++trial) {
    rng random(trial, 0);
    std::vector<double> true_s(100);
    for (double& seconds : true_s) { seconds = 100e-6 * std::pow(GetParam().spread, random.uniform()); }
    fake_machine racing(true_s, GetParam(), trial);
    good += true_s[tune(racing, true_s.size(), never).at(0)] <= std::ranges::min(true_s) * 1.02 ? 1 : 0;
    raced += static_cast<double>(racing.launches) / trials;
    if (trial >= duel_trials) { continue; }

    // A budget of 1 s, not 5, so that the few duels that lie on the threshold do not flatter the race.
    fake_machine duelling(true_s, GetParam(), trial);
    for (std::size_t rival = 1; rival < true_s.size(); ++rival) {
      duelling.start_players({0, rival});
      sample_pair(duelling, 0, rival, {{default_threshold, true_s.size() - 1}, 1});
    }
    duelled += static_cast<double>(duelling.launches) / duel_trials;
  }
  RecordProperty("good", good);
  RecordProperty("raced", static_cast<int>(raced));
  RecordProperty("duelled", static_cast<int>(duelled));
  EXPECT_GE(good, trials * 95 / 100);
  EXPECT_LE(raced, duelled / 4);
}

INSTANTIATE_TEST_SUITE_P(on, tournaments,
                         ::testing::Values(ills{"a quiet GPU", 0.005, 0.005, 4},
                                           ills{"close candidates", 0.01, 0.02, 1.5},
                                           ills{"a busy host", 0.03, 0.1, 3}));

const ills quiet{"", 0.002};

TEST(a_tournament, lists_the_ties_of_its_winner_across_heats) {
  std::vector<double> true_s(30, 200e-6);
  true_s[2] = 101e-6;
  true_s[11] = 105e-6;
  true_s[27] = 99.7e-6;
  fake_machine clock(true_s, quiet, 1);
  EXPECT_THAT(tune(clock, true_s.size(), never), ElementsAre(27, 2));
}

TEST(a_tournament, goes_on_with_the_next_best_when_a_leader_or_every_finalist_fails) {
  std::vector<double> true_s(20);
  std::iota(true_s.begin(), true_s.end(), 1);
  for (double& seconds : true_s) { seconds *= 1e-4; }
  fake_machine clock(true_s, quiet, 1);
  std::multiset<std::size_t> heats;
  const auto fails = [&](std::size_t candidate, heat_kind kind) {
    heats.insert(candidate);
    return (candidate == 0 && heats.count(0) > 1) || (candidate < 3 && kind == heat_kind::final);
  };
  EXPECT_THAT(tune(clock, true_s.size(), fails), ElementsAre(3));
  EXPECT_THAT(tune(clock, true_s.size(), [](std::size_t, heat_kind kind) { return kind == heat_kind::final; }),
              IsEmpty());
  EXPECT_THAT(tune(clock, true_s.size(), [](std::size_t, heat_kind) { return true; }), IsEmpty());
}

TEST(a_tournament, is_decided_by_the_final_alone) {
  tournament race(0.02);
  race.enter(0);
  race.enter(1);
  using times = std::vector<std::vector<double>>;
  race.record(race.next_heat(8), times{std::vector(8, 1.0), std::vector(8, 1.015)}, 0.02);
  ASSERT_TRUE(race.call_final());
  race.record(race.next_heat(8), times{std::vector(24, 1.05), std::vector(24, 1.0)}, 0.02);
  EXPECT_FALSE(race.call_final());
  EXPECT_THAT(race.best(), ElementsAre(1));
}

}  // namespace
}  // namespace kduel
