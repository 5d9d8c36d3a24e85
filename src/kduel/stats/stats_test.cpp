#include <kduel/stats/evidence.hpp>
#include <kduel/stats/order.hpp>
#include <kduel/stats/stored.hpp>
#include <kduel/workload/rng.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

namespace kduel {
namespace {

double normal(rng& random) {
  return std::sqrt(-2 * std::log(1 - random.uniform())) * std::cos(2 * std::numbers::pi * random.uniform());
}

TEST(evidence, matches_known_values) {
  EXPECT_NEAR(evidence(20, 15), 6.355521, 1e-6);
  EXPECT_DOUBLE_EQ(evidence(0, 0), 1);
  EXPECT_NEAR(evidence(7, 7), 255.0 / 8, 1e-9);
  EXPECT_EQ(least_observations(20), 7U);
  EXPECT_TRUE(std::isfinite(evidence(1'000'000, 1'000'000)));
}

TEST(evidence, is_a_fair_bet_that_grows_with_the_count) {
  rng random(1, 0);
  for (int trial = 0; trial < 500; ++trial) {
    const auto n = random.below<std::size_t>(600);
    const auto s = random.below(n + 1);
    EXPECT_NEAR((evidence(n + 1, s) + evidence(n + 1, s + 1)) / 2 / evidence(n, s), 1, 1e-9) << n << " " << s;
    EXPECT_LT(evidence(n + 1, s), evidence(n + 1, s + 1));
  }
}

TEST(median_interval, holds_the_median_however_often_it_is_looked_at) {
  int ever_missed = 0;
  for (int trial = 0; trial < 300; ++trial) {
    rng random(2, trial);
    std::vector<double> sorted;
    bool missed = false;
    while (sorted.size() < 100) {
      const double value = std::exp(normal(random));
      sorted.insert(std::ranges::lower_bound(sorted, value), value);
      const auto bounds = median_interval(sorted);
      ASSERT_EQ(bounds.has_value(), sorted.size() >= 7);
      missed = missed || (bounds && bounds->high < 1);
    }
    ever_missed += missed ? 1 : 0;
  }
  EXPECT_LE(ever_missed, 300 * error_rate);
}

TEST(median, takes_the_middle_or_the_mean_of_the_two) {
  EXPECT_EQ(median({3, 1, 2}), 2);
  EXPECT_EQ(median({4, 1, 2, 9}), 3);
}

TEST(judge_median, gives_each_verdict_and_is_stricter_in_a_larger_sweep) {
  const auto judged = [](double ratio, std::size_t blocks, std::size_t comparisons) {
    return judge_median(std::vector<block>(blocks, {1, ratio}), {0.02, comparisons}).verdict;
  };
  EXPECT_EQ(judged(1.03, 7, 1), verdict::slower);
  EXPECT_EQ(judged(1.03, 6, 1), verdict::undecided);
  EXPECT_EQ(judged(1.03, 7, 10), verdict::undecided);
  EXPECT_EQ(judged(0.9, 7, 1), verdict::faster);
  EXPECT_EQ(judged(0.9, 7, 10), verdict::not_slower);
  EXPECT_EQ(judged(1.01, 7, 10), verdict::same);
}

TEST(student_quantile, matches_published_tables) {
  EXPECT_NEAR(student_quantile(0.05, 1), 6.314, 1e-3);
  EXPECT_NEAR(student_quantile(0.025, 4), 2.776, 1e-3);
  EXPECT_NEAR(student_quantile(0.001, 5), 5.893, 1e-3);
  EXPECT_NEAR(student_quantile(0.005, 30), 2.750, 1e-3);
}

TEST(judge_runs, allows_five_percent_more_with_few_runs) {
  const auto judged = [](double time) { return judge_runs(std::vector{1.0}, std::vector{time}, {}).verdict; };
  EXPECT_EQ(judged(1.069), verdict::not_slower);
  EXPECT_EQ(judged(1.071), verdict::slower);
  EXPECT_EQ(judged(1.01), verdict::same);
  EXPECT_EQ(judged(0.9), verdict::faster);
}

TEST(judge_runs, is_sharper_with_steady_runs_and_no_laxer_with_noisy_ones) {
  EXPECT_EQ(judge_runs(std::vector{1.0, 1.002, 0.998, 1.001, 0.999}, std::vector{1.04}, {}).verdict, verdict::slower);
  EXPECT_EQ(judge_runs(std::vector{1.0, 1.2, 0.8, 1.1, 0.9}, std::vector{1.15}, {}).verdict, verdict::undecided);
}

TEST(judge_runs, seldom_calls_a_whole_sweep_of_unchanged_code_slower) {
  int alarms = 0;
  for (int sweep = 0; sweep < 300; ++sweep) {
    rng random(3, sweep);
    bool alarm = false;
    for (int one = 0; one < 10; ++one) {
      std::vector<double> runs(6);
      for (double& time : runs) { time = std::exp(0.02 * normal(random)); }
      alarm = alarm ||
              judge_runs(std::span(runs).first(5), std::span(runs).last(1), {0.001, 10}).verdict == verdict::slower;
    }
    alarms += alarm ? 1 : 0;
  }
  EXPECT_LE(alarms, 300 * error_rate * 1.5);
}

}  // namespace
}  // namespace kduel
