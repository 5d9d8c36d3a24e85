// How the evidence behind a verdict shows in each format.
#include <kduel/report/sample_results.hpp>

namespace kduel::sample {
namespace {
using enum report_format;

/// From 100 us to 80 us, with nothing to remark on.
class evidence : public testing::Test {
 protected:
  evidence() {
    one.floor_s = 40e-6;
    one.sampling_s = 1;
  }

  void expect_everywhere(const strings& wanted) const {
    expect_all(words_of(whole), wanted);
    for (const auto format : {md, html, junit}) { expect_all(render(whole, format), wanted); }
  }

  void expect_no_remark() const { expect_none(words_of(whole), {"Remarks"}); }

  result whole{.activity = activity::gate, .environment = {.gpu = "Test GPU"}, .cases = {duel({}, 100e-6, 80e-6)}};
  case_result& one = whole.cases[0];
  side_result& before = one.sides[0];
  side_result& after = one.sides[1];
};

TEST_F(evidence, names_the_timer_and_the_launches_that_were_checked) {
  one.id.timing.timer = timer_mode::trace;
  after.checked_launches = 750;
  expect_everywhere({"600 to 750 a side", "trace"});
  expect_all(render(whole, csv), {",trace,750,"});
  expect_no_remark();
  whole.environment.gpu.clear();
  expect_all(words_of(whole), {"Timer: the host's clock"});
  one.launches_uncounted = true;
  expect_none(words_of(whole), {"Launches checked"});
}

TEST_F(evidence, has_a_remark_for_each_flag) {
  after.paired->from_call = after.paired->far_apart = after.paired->work_moved = true;
  one.throttled = one.shared_player = one.same_answer = true;
  expect_everywhere({"timed from the call", "by ranks", "is not called faster", "lowered its clock",
                     "shared one process", "the same answer"});
  expect_all(render(whole, csv), {"from_call far_apart work_moved throttled shared_player same_answer"});
}

TEST_F(evidence, shows_arithmetic_in_place_of_the_floor_and_the_clock_only_where_it_fell) {
  one.flops = 56e9;
  one.sm_clock_mhz = {1410, 1980};
  after.tolerance_used = 0.25;
  expect_all(words_of(whole), {"verdict TFLOP/s GB/s tolerance 100 us", "faster 700 12500 25% "});
  one.throttled = true;
  expect_all(words_of(whole), {"tolerance MHz", "25% 1410"});
  expect_all(render(whole, junit), {"tolerance_used=0.25", "clock_low_mhz=1410"});
}

TEST_F(evidence, gives_times_that_agree_with_their_ratio) {
  after.median_s = 90e-6;
  after.paired->new_median_s = 80e-6;
  expect_all(words_of(whole), {"100 us 80.0 us 1.250x"});
}

TEST_F(evidence, remarks_on_host_time_that_grew_by_more_than_the_gain) {
  before.host_s = 5e-6;
  after.host_s = 20e-6;
  expect_no_remark();
  after.host_s = 30e-6;
  expect_everywhere({"30.0 us on the host to queue its work, up from 5.00 us"});
}

TEST_F(evidence, remarks_on_untimed_steps_that_grew_or_are_large) {
  after.collect_s = 12e-6;
  before.before_each_s = after.before_each_s = 40e-6;
  expect_no_remark();
  after.collect_s = 30e-6;
  before.before_each_s = after.before_each_s = 95e-6;
  expect_everywhere({"30.0 us in collect, where before spends none", "after also spends 95.0 us in before"});
}

TEST_F(evidence, doubts_a_side_that_is_far_faster_than_the_floor) {
  one.floor_s = 170e-6;
  expect_everywhere({"after is far faster than moving its bytes"});
  expect_none(words_of(whole), {"before is far faster"});
}

TEST_F(evidence, calls_an_unchecked_side_so) {
  whole.activity = activity::run;
  one.sides.pop_back();
  one.sides[0].unchecked = true;
  expect_all(words_of(whole), {"100 us unchecked", "1 case: unchecked", "OK: 1 unchecked"});
  expect_all(render(whole, csv), {",unchecked,"});
}

TEST_F(evidence, says_in_the_verdict_line_that_the_code_is_the_same) {
  whole.differences = {{.old_build = "main", .new_build = "HEAD", .files = {"a.cu"}, .same_code = true}};
  expect_all(words_of(whole), {"PASS: 1 faster in 1 case; the two builds are the same machine code"});
}

}  // namespace
}  // namespace kduel::sample
