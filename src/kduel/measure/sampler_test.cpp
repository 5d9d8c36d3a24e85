// The error rates of the whole sampling rule, on a simulated machine with each of the ills of a real one.
#include <kduel/measure/sampler.hpp>

#include <kduel/workload/rng.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <string>

namespace kduel {
namespace {

struct ills {
  const char* name = "";
  double noise = 0.005;
  double drift_per_launch = 0;
  double tick_s = 32e-9;
  double stall_chance = 0;    // of a launch of either side taking much longer, by a power law
  double second_penalty = 0;  // for following the other side
};

void PrintTo(const ills& machine, std::ostream* out) { *out << machine.name; }

class fake_timer final : public timer {
 public:
  fake_timer(ills machine, std::uint64_t seed) : machine_(machine), random_(seed, 0) {}

  double time(std::size_t side) override {
    double seconds =
        launch_s * (1 + machine_.noise * 2 * (random_.uniform() + random_.uniform() + random_.uniform() - 1.5));
    seconds *= 1 + machine_.drift_per_launch * static_cast<double>(order.size());
    if (random_.chance(machine_.stall_chance)) { seconds *= std::pow(1 - random_.uniform(), -0.4); }
    if (!order.empty() && order.back() != "ON"[side]) { seconds *= 1 + machine_.second_penalty; }
    if (side == 1) { seconds *= random_.chance(tail_chance) ? 2 * ratio : ratio; }
    if (order.size() == stall_at || is_throttled()) { seconds *= 20; }
    order += "ON"[side];
    const auto ticks = [&](double moment) { return std::floor(moment / machine_.tick_s) * machine_.tick_s; };
    const double start = now_ += 50e-6 * (1 + random_.uniform());
    return ticks(now_ += seconds) - ticks(start);
  }
  double step(std::size_t /*side*/) override { return machine_.tick_s; }
  double now() override { return now_; }
  bool was_throttled() override { return is_throttled(); }

  double launch_s = 25e-6;
  double ratio = 1;
  double tail_chance = 0;
  std::size_t stall_at = -1;
  std::size_t throttled_until = 0;
  std::string order;

 private:
  [[nodiscard]] bool is_throttled() const { return order.size() < throttled_until; }

  ills machine_;
  rng random_;
  double now_ = 0;
};

std::map<verdict, int> tally(ills machine, int trials, double ratio, double tail_chance = 0) {
  std::map<verdict, int> counts;
  for (int trial = 0; trial < trials; ++trial) {
    fake_timer clock(machine, trial);
    clock.ratio = ratio;
    clock.tail_chance = tail_chance;
    ++counts[sample_pair(clock, 0, 1, {{}, 1, static_cast<std::uint64_t>(trial)}).found.verdict];
  }
  return counts;
}

class error_rates : public ::testing::TestWithParam<ills> {};

TEST_P(error_rates, for_the_same_code) {
  auto counts = tally(GetParam(), 400, 1);
  EXPECT_EQ(counts[verdict::slower] + counts[verdict::faster], 0);
  EXPECT_LE(counts[verdict::undecided], 4);
}

TEST_P(error_rates, for_five_percent_slower) { EXPECT_GE(tally(GetParam(), 200, 1.05)[verdict::slower], 198); }

TEST_P(error_rates, for_five_percent_faster) { EXPECT_GE(tally(GetParam(), 200, 0.95)[verdict::faster], 190); }

TEST_P(error_rates, under_the_threshold) { EXPECT_LE(tally(GetParam(), 100, 1.015)[verdict::slower], 5); }

TEST_P(error_rates, for_one_launch_in_ten_twice_as_slow) {
  auto counts = tally(GetParam(), 200, 1, 0.1);
  EXPECT_GT(counts[verdict::undecided] + counts[verdict::slower], 190);
}

INSTANTIATE_TEST_SUITE_P(machines, error_rates,
                         ::testing::Values(ills{"quiet"}, ills{"noisy", 0.03},
                                           ills{.name = "drift", .drift_per_launch = 0.002},
                                           ills{.name = "coarse_ticks", .tick_s = 1.024e-6},
                                           ills{.name = "heavy_tails", .stall_chance = 0.03},
                                           ills{.name = "second_penalty", .second_penalty = 0.06}));

TEST(sample_pair, launches_in_mirrored_blocks_and_stops_at_48_a_side) {
  fake_timer clock({}, 1);
  const duel sampled = sample_pair(clock, 0, 1, {});
  ASSERT_EQ(sampled.new_samples_s.size(), 48U);
  std::map<std::string, int> blocks;
  for (std::size_t at = clock.order.size() - 96; at < clock.order.size(); at += 4) {
    ++blocks[clock.order.substr(at, 4)];
  }
  EXPECT_EQ(blocks["ONNO"] + blocks["NOON"], 24);
  EXPECT_GT(std::min(blocks["ONNO"], blocks["NOON"]), 4);
}

TEST(sample_pair, washes_out_one_stall) {
  for (std::size_t stall_at = 20; stall_at < 30; ++stall_at) {
    fake_timer clock({}, stall_at);
    clock.stall_at = stall_at;
    EXPECT_EQ(sample_pair(clock, 0, 1, {}).found.verdict, verdict::same);
  }
}

TEST(sample_pair, stops_early_on_a_proven_tail) {
  fake_timer clock({}, 1);
  clock.tail_chance = 0.1;
  const duel sampled = sample_pair(clock, 0, 1, {});
  EXPECT_TRUE(sampled.proven_tail && sampled.found.admits_large_slowdown(default_threshold));
  EXPECT_LT(clock.now(), 1);
}

TEST(sample_pair, stretches_the_budget_for_the_least_number_of_blocks) {
  fake_timer clock({}, 1);
  clock.launch_s = 2;
  clock.ratio = 1.5;
  const duel sampled = sample_pair(clock, 0, 1, {});
  EXPECT_EQ(sampled.found.verdict, verdict::slower);
  EXPECT_EQ(sampled.new_samples_s.size(), 14U);
}

TEST(sample_pair, drops_a_bounded_number_of_throttled_blocks) {
  fake_timer briefly({}, 1);
  briefly.throttled_until = 40;
  EXPECT_GT(sample_pair(briefly, 0, 1, {}).dropped_blocks, 5U);
  fake_timer always({}, 1);
  always.throttled_until = -1;
  const duel sampled = sample_pair(always, 0, 1, {});
  EXPECT_EQ(sampled.dropped_blocks, 16U);
  EXPECT_EQ(sampled.found.verdict, verdict::same);
}

TEST(sample_alone, samples_more_where_there_is_more_noise) {
  fake_timer quiet({}, 1);
  fake_timer noisy({"", 0.1}, 1);
  EXPECT_EQ(sample_alone(quiet, 0, {}).size(), 24U);
  EXPECT_GT(sample_alone(noisy, 0, {}).size(), 200U);
}

}  // namespace
}  // namespace kduel
