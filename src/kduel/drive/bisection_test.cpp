// The search, on simulated histories.
#include <kduel/drive/bisection.hpp>

#include <kduel/workload/rng.hpp>

#include <gtest/gtest.h>

#include <set>
#include <vector>

namespace kduel {
namespace {

constexpr double threshold = 0.02;

struct made_up_commit {
  double time = 1;
  bool builds = true;
  bool is_wrong = false;
  std::string code;
};

class history final : public commit_probe {
 public:
  explicit history(std::size_t last, std::uint64_t seed = 0) : commits(last + 1), random_(seed, 1) {
    for (std::size_t i = 0; i <= last; ++i) { commits[i].code = std::to_string(i); }
  }

  void slow_from(std::size_t first, double factor) {
    for (std::size_t i = first; i < commits.size(); ++i) { commits[i].time *= factor; }
  }

  std::optional<std::string> code_of(std::size_t commit) override {
    if (!commits[commit].builds) { return std::nullopt; }
    built.insert(commit);
    return commits[commit].code;
  }

  commit_reading duel(std::size_t earlier, std::size_t later) override {
    EXPECT_TRUE(commits[earlier].builds && commits[later].builds);
    ++duels;
    const double ratio = commits[later].time / commits[earlier].time * (1 + noise * random_.normal());
    return {commits[later].is_wrong, (ratio > 1 + threshold) != random_.chance(mistakes), false, ratio};
  }

  bisection search() {
    const made_up_commit& last = commits.back();
    return bisect(*this, commits.size() - 1, {last.is_wrong, true, false, last.time}, threshold);
  }

  std::vector<made_up_commit> commits;
  double noise = 0;
  double mistakes = 0;
  std::set<std::size_t> built;
  int duels = 0;

 private:
  rng random_;
};

/// Of 200 commits, about one in twelve does not build.
history with_step(std::uint64_t seed, std::size_t& step) {
  rng random(seed, 0);
  history made(200, seed);
  step = 1 + random.below(200);
  made.slow_from(step, 1.05);
  made.noise = 0.005;
  for (std::size_t i = 1; i < 200; ++i) { made.commits[i].builds = i == step || i + 1 == step || !random.chance(0.08); }
  return made;
}

TEST(bisect, finds_a_step_among_200_commits_in_twelve_builds) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    std::size_t step = 0;
    history made = with_step(seed, step);
    EXPECT_EQ(made.search().first_bad, step);
    EXPECT_LE(made.built.size(), 12U);
  }
}

TEST(bisect, recovers_from_a_verdict_that_was_mistaken) {
  int right = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    std::size_t step = 0;
    history made = with_step(seed, step);
    made.mistakes = 0.01;
    right += made.search().first_bad == step ? 1 : 0;
  }
  EXPECT_GE(right, 990);
}

TEST(bisect, measures_no_commit_whose_code_it_has_seen) {
  history made(200);
  made.slow_from(77, 1.05);
  for (std::size_t i = 0; i <= 200; ++i) { made.commits[i].code = i < 77 ? "before" : "after"; }
  EXPECT_EQ(made.search().first_bad, 77U);
  EXPECT_EQ(made.duels, 1);
}

TEST(bisect, finds_a_cause_that_is_not_in_the_code) {
  history made(200);
  made.slow_from(150, 1.05);
  for (std::size_t i = 0; i <= 200; ++i) { made.commits[i].code = i < 20 ? "before" : "after"; }
  EXPECT_EQ(made.search().first_bad, 150U);
}

TEST(bisect, gives_the_whole_range_that_does_not_build) {
  history made(200);
  made.slow_from(100, 1.05);
  for (std::size_t i = 90; i < 120; ++i) { made.commits[i].builds = false; }
  const bisection found = made.search();
  EXPECT_EQ(std::pair(found.last_good, found.first_bad), std::pair(89UL, 120UL));
}

TEST(bisect, finds_the_first_of_several_steps_and_admits_a_creep) {
  history steps(200);
  steps.slow_from(40, 1.05);
  steps.slow_from(160, 1.5);
  EXPECT_EQ(steps.search().first_bad, 40U);

  history creep(200);
  for (std::size_t i = 1; i <= 200; ++i) { creep.slow_from(i, 1.001); }
  const bisection found = creep.search();
  EXPECT_EQ(found.first_bad, 20U);
  EXPECT_FALSE(found.step.is_slower);
}

TEST(bisect, looks_for_a_wrong_commit_or_steps_over_one_as_the_ends_ask) {
  history made(200);
  made.slow_from(30, 2);
  for (std::size_t i = 80; i < 110; ++i) { made.commits[i].is_wrong = true; }
  EXPECT_EQ(made.search().first_bad, 30U);
  for (std::size_t i = 110; i <= 200; ++i) { made.commits[i].is_wrong = true; }
  EXPECT_EQ(made.search().first_bad, 80U);
}

}  // namespace
}  // namespace kduel
