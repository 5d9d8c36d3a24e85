// `kduel trend` on stored results. Finding steps in noise is tested with the statistics.
#include "testing/sandbox.hpp"

#include <kduel/result/file.hpp>

#include <random>

namespace kduel {
namespace {

class trending : public sandbox {
 protected:
  /// Forty nights, whose names and run dates go against the order of their commits.
  strings nights(const std::function<void(int, result&)>& alter) {
    std::mt19937 random(7);
    std::normal_distribution noise(1.0, 0.004);
    strings arguments{"trend"};
    for (int night = 39; night >= 0; --night) {
      result stored;
      stored.environment = {.gpu = "a GPU",
                            .commit = fmt::format("c{:02}", night),
                            .date = fmt::format("2027-03-01T00:{:02}:00Z", 39 - night),
                            .commit_date = fmt::format("2027-01-01T00:{:02}:00Z", night)};
      case_result& one = stored.cases.emplace_back();
      one.id.workload = "w";
      one.threshold = 0.02;
      for (const char* label : {"<b>", "level"}) {
        side_result& side = one.sides.emplace_back();
        side.label = side.variant = label;
        side.median_s = 1e-3 * noise(random);
      }
      alter(night, stored);
      arguments.push_back(fmt::format("r{:02}.json", 39 - night));
      write(arguments.back(), serialize(stored));
    }
    return arguments;
  }

  static side_result& first_side(result& stored) { return stored.cases.front().sides.front(); }
};

TEST_F(trending, orders_and_names_a_side_by_its_own_commits) {
  const strings arguments = nights([](int night, result& stored) {
    const int own = night * 7 % 40;
    side_result& side = first_side(stored);
    side.commit = fmt::format("lib{:02}", own);
    side.commit_date = fmt::format("2026-01-01T00:{:02}:00Z", own);
    *side.median_s *= own >= 12 ? 1.05 : 1;
  });
  EXPECT_THAT(expect(0, arguments).out, ::testing::AllOf(HasSubstr("lib11..lib12"), HasSubstr("1 step in 2 series")));
}

TEST_F(trending, names_the_commits_around_a_step_in_each_format) {
  strings arguments = nights([](int night, result& stored) {
    *first_side(stored).median_s *= night >= 25 ? 1.05 : 1;
    if (night == 24) { first_side(stored).status = side_status::wrong; }
  });
  EXPECT_THAT(expect(0, arguments).out,
              ::testing::AllOf(HasSubstr("c23..c25"), HasSubstr("1 step in 2 series over 40")));
  for (const char* format : {"md", "html"}) {
    strings formatted = arguments;
    formatted.insert(formatted.end(), {"--format", format, "-o", "out"});
    expect(0, formatted);
    EXPECT_THAT(read("out"), ::testing::AllOf(HasSubstr("c23..c25"), HasSubstr("&lt;b&gt;"), Not(HasSubstr("<b>"))));
  }
  EXPECT_THAT(read("out"), HasSubstr("<svg"));
  arguments.insert(arguments.end(), {"--threshold", "10%"});
  EXPECT_THAT(expect(0, arguments).out, HasSubstr("0 steps"));
}

TEST_F(trending, shows_a_side_that_is_no_longer_timed_and_refuses_other_gpus) {
  strings arguments = nights([](int night, result& stored) {
    if (night == 39) { first_side(stored).status = side_status::wrong; }
    if (night == 3) { stored.environment.gpu = "another GPU"; }
  });
  EXPECT_THAT(expect(2, arguments).err, HasSubstr("another GPU"));
  arguments.emplace_back("--any-gpu");
  EXPECT_THAT(expect(0, arguments).out, ::testing::AllOf(HasSubstr("not timed"), HasSubstr("0 steps")));
}

TEST_F(trending, keeps_cases_of_one_name_apart) {
  const strings arguments = nights([](int /*night*/, result& stored) {
    stored.cases.push_back(stored.cases.front());
    *first_side(stored).median_s *= 2;
  });
  EXPECT_THAT(expect(0, arguments).out, HasSubstr("0 steps in 4 series"));
}

}  // namespace
}  // namespace kduel
