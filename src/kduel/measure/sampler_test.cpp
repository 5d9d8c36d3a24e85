// The error rates of the whole sampling rule, on a simulated machine with each of the ills of a real one.
#include <kduel/measure/sampler.hpp>

#include <kduel/measure/schedule.hpp>
#include <kduel/measure/shortcuts.hpp>
#include <kduel/stats/order.hpp>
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

  std::vector<double> time(const std::vector<std::size_t>& sides) override {
    std::vector<double> times(sides.size());
    std::ranges::transform(sides, times.begin(), [&](std::size_t side) { return launch(side); });
    return times;
  }
  double latest(std::size_t side) override { return latest_.at(side) > 0 ? latest_.at(side) : launch(side); }
  effort spent(std::size_t side) override {
    latest(side);
    return spent_.at(side);
  }
  double step(std::size_t /*side*/) override { return machine_.tick_s; }
  double offset(std::size_t /*side*/) override { return offset_s; }
  double now() override { return now_; }
  bool is_throttled() override { return now_ >= throttled_from_s && now_ < throttled_until_s; }

  double launch_s = 25e-6;
  double ratio = 1;
  double tail_chance = 0;
  double tail_factor = 2;
  double offset_s = 0;
  std::size_t stall_at = -1;
  double throttled_from_s = 0;
  double throttled_until_s = 0;
  std::string order;

 private:
  double launch(std::size_t side) {
    double seconds =
        launch_s * (1 + machine_.noise * 2 * (random_.uniform() + random_.uniform() + random_.uniform() - 1.5));
    seconds *= 1 + machine_.drift_per_launch * static_cast<double>(order.size());
    if (random_.chance(machine_.stall_chance)) { seconds *= std::pow(1 - random_.uniform(), -0.4); }
    if (!order.empty() && order.back() != "ON"[side]) { seconds *= 1 + machine_.second_penalty; }
    if (side == 1) { seconds *= random_.chance(tail_chance) ? tail_factor * ratio : ratio; }
    if (order.size() == stall_at) { seconds *= 20; }
    if (is_throttled()) { seconds *= 1.2; }
    order += "ON"[side];
    const auto ticks = [&](double moment) { return std::floor(moment / machine_.tick_s) * machine_.tick_s; };
    const double before = now_;
    const double start = now_ += 50e-6 * (1 + random_.uniform());
    latest_.at(side) = ticks(now_ += seconds) - ticks(start);
    spent_.at(side) = {spent_.at(side).launches + 1, spent_.at(side).seconds + now_ - before};
    return latest_.at(side);
  }

  ills machine_;
  rng random_;
  double now_ = 0;
  std::array<double, 2> latest_{};
  std::array<effort, 2> spent_{{{0, 0}, {0, 0}}};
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

TEST_P(error_rates, for_sides_that_are_far_apart) {
  EXPECT_EQ(tally(GetParam(), 100, 3)[verdict::slower], 100);
  EXPECT_EQ(tally(GetParam(), 100, 0.3)[verdict::faster], 100);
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
  for (std::size_t at = clock.order.size() - 96; at < clock.order.size(); at += 8) {
    ++blocks[clock.order.substr(at, 8)];
  }
  EXPECT_EQ(blocks["OONNNNOO"] + blocks["NNOOOONN"], 12);
  EXPECT_GT(std::min(blocks["OONNNNOO"], blocks["NNOOOONN"]), 1);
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
  EXPECT_TRUE(sampled.has_tail && sampled.found.admits_large_slowdown(default_threshold));
  EXPECT_LT(clock.now(), 1);
}

TEST(sample_pair, stretches_the_budget_for_the_least_number_of_blocks) {
  fake_timer clock({}, 1);
  clock.launch_s = 2;
  clock.ratio = 1.3;
  const duel sampled = sample_pair(clock, 0, 1, {});
  EXPECT_EQ(sampled.found.verdict, verdict::slower);
  EXPECT_EQ(sampled.new_samples_s.size(), 14U);
}

TEST(sample_pair, launches_a_far_slower_side_only_a_few_times) {
  fake_timer clock({}, 1);
  clock.launch_s = 0.5;
  clock.ratio = 0.01;
  const duel sampled = sample_pair(clock, 0, 1, {{0.02, 8}});
  EXPECT_EQ(sampled.found.verdict, verdict::faster);
  EXPECT_EQ(clock.spent(0).launches, 4U);
  EXPECT_NEAR(sampled.found.speedup, 100, 1);
}

TEST(sample_far_apart, errs_no_more_often_than_it_says_when_it_is_tried_on_equal_sides) {
  constexpr int trials = 40'000;
  int verdicts = 0;
  for (int trial = 0; trial < trials; ++trial) {
    fake_timer clock({.noise = 0.3, .drift_per_launch = 0.05}, trial);
    clock.launch_s = 1;
    verdicts += sample_far_apart(clock, {0, 1}, {{1e-9}, 5, static_cast<std::uint64_t>(trial)}) ? 1 : 0;
  }
  EXPECT_GT(verdicts, 0) << "the test cannot see the rate";
  EXPECT_LE(verdicts, 1.2 * trials * error_rate / 20);
}

TEST(sample_pair, soaks_each_side_to_its_count_or_its_time) {
  fake_timer quick({}, 1);
  sample_pair(quick, 0, 1, {.soak = default_soak});
  EXPECT_GE(std::min(quick.spent(0).launches, quick.spent(1).launches), 600U);
  fake_timer slow({}, 1);
  slow.launch_s = 0.002;
  slow.ratio = 0.01;
  sample_pair(slow, 0, 1, {.soak = default_soak});
  EXPECT_NEAR(slow.spent(0).seconds, 0.2, 0.01);
  EXPECT_GE(slow.spent(1).launches, 600U);
}

TEST(sample_pair, finds_rare_launches_that_eat_a_large_gain_in_the_soak) {
  int passed = 0;
  for (int trial = 0; trial < 100; ++trial) {
    fake_timer clock({}, trial);
    clock.ratio = 0.5;
    clock.tail_chance = 0.01;
    clock.tail_factor = 400;
    passed +=
        sample_pair(clock, 0, 1, {.budget_s = 1, .soak = default_soak}).found.verdict < verdict::undecided ? 1 : 0;
  }
  EXPECT_LE(passed, 5);
}

TEST(sample_pair, never_takes_the_offset_between_processes_for_a_verdict) {
  fake_timer clock({}, 1);
  clock.launch_s = 4e-6;
  clock.ratio = 1.05;
  clock.offset_s = 256e-9;
  const duel sampled = sample_pair(clock, 0, 1, {});
  EXPECT_LT(sampled.found.verdict, verdict::undecided);
  EXPECT_NEAR(sampled.threshold, 0.065, 0.006);
}

TEST(sample_pair, reports_the_state_that_lasts_when_the_clock_falls) {
  const auto sampled_with = [](double from_s, double until_s, bool may_throttle) {
    fake_timer clock({}, 1);
    clock.launch_s = 1e-3;
    clock.throttled_from_s = from_s;
    clock.throttled_until_s = until_s;
    return sample_pair(clock, 0, 1, {.may_throttle = may_throttle});
  };
  for (const duel& fallen : {sampled_with(0.05, 99, false), sampled_with(0.3, 99, true)}) {
    EXPECT_TRUE(fallen.throttled);
    EXPECT_NEAR(fallen.old_s, 1.2e-3, 0.01e-3);
  }
  const duel recovered = sampled_with(0, 0.3, false);
  EXPECT_FALSE(recovered.throttled);
  EXPECT_NEAR(recovered.old_s, 1e-3, 0.01e-3);
}

TEST(sample_pair, gives_times_that_agree_with_their_ratio) {
  fake_timer clock({.noise = 0.05, .drift_per_launch = 0.05}, 1);
  clock.ratio = 1.3;
  const duel sampled = sample_pair(clock, 0, 1, {});
  EXPECT_NEAR(sampled.old_s / sampled.new_s, sampled.found.speedup, 1e-12);
  EXPECT_NEAR(sampled.old_s / median(sampled.old_samples_s), 1, 0.1);
}

TEST(heed_moved_work, leaves_a_real_gain_and_equal_steps_alone) {
  const auto verdict_with = [](side_costs before, side_costs after) {
    finding found{verdict::faster};
    heed_moved_work(found, before, after, default_threshold);
    return found.verdict;
  };
  EXPECT_EQ(verdict_with({2e-6, 12e-6}, {1.8e-6, 12.5e-6}), verdict::faster);
  EXPECT_EQ(verdict_with({100e-6, 0}, {20e-6, 30e-6}), verdict::faster);
  EXPECT_EQ(verdict_with({100e-6, 0}, {1e-6, 105e-6}), verdict::not_slower);
  EXPECT_EQ(verdict_with({100e-6, 0}, {1e-6, 300e-6}), verdict::undecided);
}

TEST(sample_alone, samples_more_where_there_is_more_noise) {
  fake_timer quiet({}, 1);
  fake_timer noisy({"", 0.1}, 1);
  EXPECT_EQ(sample_alone(quiet, 0, {}).new_samples_s.size(), 24U);
  EXPECT_GT(sample_alone(noisy, 0, {}).new_samples_s.size(), 200U);
}

}  // namespace
}  // namespace kduel
