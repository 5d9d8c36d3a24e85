#include <kduel/stats/evidence.hpp>
#include <kduel/stats/order.hpp>
#include <kduel/stats/stored.hpp>
#include <kduel/workload/rng.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <numeric>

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

stored_times of_samples(const std::vector<double>& samples, bool are_repetitions) {
  return {{median(samples)}, moments_of(samples), are_repetitions};
}

TEST(moments, of_two_parts_are_those_of_the_whole) {
  EXPECT_NEAR(moments_of(std::vector{1.0, 3.0, 5.0}).deviation_s, 2, 1e-12);
  for (int trial = 0; trial < 100; ++trial) {
    rng random(4, trial);
    std::vector<double> times(1 + random.below(30));
    for (double& time : times) { time = std::exp(normal(random)); }
    const auto cut = random.below(times.size() + 1);
    const moments joined = pooled(moments_of(std::span(times).first(cut)), moments_of(std::span(times).subspan(cut)));
    EXPECT_NEAR(joined.mean_s, std::reduce(times.begin(), times.end()) / times.size(), 1e-9);
    EXPECT_NEAR(joined.deviation_s, moments_of(times).deviation_s, 1e-9);
  }
}

TEST(judge_stored, is_undecided_within_five_percent_beyond_the_threshold) {
  const auto judged = [](double time) { return judge_stored({{1.0}}, {{time}}, {}); };
  EXPECT_EQ(judged(1.069).verdict, verdict::undecided);
  EXPECT_EQ(judged(1.071).verdict, verdict::slower);
  EXPECT_EQ(judged(1.01).verdict, verdict::same);
  EXPECT_EQ(judged(0.96).verdict, verdict::not_slower);
  EXPECT_EQ(judged(0.9).verdict, verdict::faster);
  EXPECT_FALSE(shows_large_slowdown(judged(1.039), 0.02));
  EXPECT_TRUE(shows_large_slowdown(judged(1.041), 0.02));
  EXPECT_TRUE(shows_large_slowdown(judged(1.31), 0.25));
}

TEST(judge_stored, is_sharper_with_steady_runs_and_no_laxer_with_noisy_ones) {
  EXPECT_EQ(judge_stored({{1.0, 1.002, 0.998, 1.001, 0.999}}, {{1.04}}, {}).verdict, verdict::slower);
  EXPECT_EQ(judge_stored({{1.0, 1.2, 0.8, 1.1, 0.9}}, {{1.15}}, {}).verdict, verdict::undecided);
}

TEST(judge_stored, lets_repetitions_widen_the_allowance_but_not_narrow_it) {
  const auto judged = [](const std::vector<double>& before, const std::vector<double>& now) {
    return judge_stored(of_samples(before, true), of_samples(now, true), {}).verdict;
  };
  EXPECT_EQ(judged({6, 8, 10, 12, 14}, {6, 9, 12, 13, 14}), verdict::undecided);
  EXPECT_EQ(judged({6, 8, 10, 12, 14}, {60, 90, 120}), verdict::slower);
  EXPECT_EQ(judged({100, 100, 100, 100, 100}, {103, 103, 103, 103, 103}), verdict::undecided);
}

TEST(judge_stored, sees_slow_launches_that_recur_and_seldom_stalls_that_both_have) {
  int alarms = 0;
  for (int trial = 0; trial < 300; ++trial) {
    rng random(5, trial);
    const auto sampled = [&](double slow_share) {
      std::vector<double> samples(200);
      for (double& time : samples) {
        time = std::exp(0.02 * normal(random)) * (random.uniform() < slow_share ? 20 : 1);
      }
      return of_samples(samples, false);
    };
    const stored_times before = sampled(0.005);
    alarms += shows_large_slowdown(judge_stored(before, sampled(0.005), {}), default_threshold) ? 1 : 0;
    const finding tail = judge_stored(before, sampled(0.2), {});
    EXPECT_TRUE(tail.verdict == verdict::undecided && shows_large_slowdown(tail, default_threshold));
  }
  EXPECT_LE(alarms, 300 * error_rate / 2);
}

TEST(judge_stored, seldom_calls_a_whole_sweep_of_unchanged_code_slower) {
  int alarms = 0;
  for (int sweep = 0; sweep < 300; ++sweep) {
    rng random(3, sweep);
    bool alarm = false;
    for (int one = 0; one < 10; ++one) {
      std::vector<double> runs(6);
      for (double& time : runs) { time = std::exp(0.02 * normal(random)); }
      alarm = alarm ||
              judge_stored({{runs.begin(), runs.end() - 1}}, {{runs.back()}}, {0.001, 10}).verdict == verdict::slower;
    }
    alarms += alarm ? 1 : 0;
  }
  EXPECT_LE(alarms, 300 * error_rate * 1.5);
}

}  // namespace
}  // namespace kduel
