#include <kduel/stats/steps.hpp>

#include <kduel/workload/rng.hpp>

#include <gtest/gtest.h>

#include <cmath>

namespace kduel {
namespace {

/// A hundred nights, on one in twenty of which the machine was busy.
std::vector<double> nights(rng& random, double noise) {
  std::vector<double> times(100);
  for (double& time : times) { time = std::exp(noise * random.normal()); }
  for (std::size_t night = random.below(20); night < times.size(); night += 20) { times[night] *= 1.3; }
  return times;
}

TEST(find_steps, finds_five_percent_where_it_was_planted) {
  int near = 0;
  for (int trial = 0; trial < 300; ++trial) {
    rng random(1, trial);
    auto times = nights(random, 0.01);
    const std::size_t planted = 5 + random.below(90);
    for (std::size_t night = planted; night < times.size(); ++night) { times[night] *= 1.05; }
    const auto steps = find_steps(times, {0.02, 100});
    ASSERT_EQ(steps.size(), 1U) << trial;
    EXPECT_NEAR(steps[0].after_s / steps[0].before_s, 1.05, 0.025);
    near += steps[0].at + 1 >= planted && steps[0].at <= planted + 1 ? 1 : 0;
  }
  EXPECT_GE(near, 294);
}

TEST(find_steps, seldom_finds_one_in_a_whole_suite_of_noise) {
  int alarms = 0;
  for (int suite = 0; suite < 100; ++suite) {
    bool alarm = false;
    for (int series = 0; series < 20; ++series) {
      rng random(suite + 2, series);
      alarm = alarm || !find_steps(nights(random, 0.003 * (1 + series)), {0.02, 20}).empty();
    }
    alarms += alarm ? 1 : 0;
  }
  EXPECT_LE(alarms, 5);
}

TEST(find_steps, finds_a_loss_and_its_mending_and_ignores_what_is_under_the_threshold) {
  rng random(3, 0);
  auto times = nights(random, 0.002);
  for (std::size_t night = 30; night < 100; ++night) {
    times[night] *= (night < 50 ? 1.2 : 1) * (night < 80 ? 1 : 1.01);
  }
  const auto steps = find_steps(times, {});
  ASSERT_EQ(steps.size(), 2U);
  EXPECT_EQ(std::pair(steps[0].at, steps[1].at), std::pair(30UL, 50UL));
  EXPECT_TRUE(find_steps(std::vector{1.0, 1.0, 9.0}, {}).empty());
  EXPECT_EQ(find_steps(std::vector{1.0, 1.0, 1.0, 2.0, 2.0}, {}).size(), 1U);
}

}  // namespace
}  // namespace kduel
