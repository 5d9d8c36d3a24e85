// Holds, stray work and the trace, on a simulated GPU.
#include <kduel/measure/stopwatch.hpp>

#include <kduel/measure/pacing.hpp>

#include <gmock/gmock.h>

#include <map>
#include <thread>
#include <utility>

namespace kduel {
namespace {

using enum activity_record::kind;

/// Work takes simulated time, and starts when its stream is free and not held. The host's waits are real.
class fake_gpu final : public device_queue {
 public:
  static constexpr std::uint64_t own_events_ns = 2200;
  static constexpr std::uint64_t every_events_ns = 2700;

  void run(int stream, std::uint64_t nanoseconds, std::int64_t blocks = 1) {
    const std::uint64_t start = std::max(free_at_[stream], now_);
    free_at_[stream] = start + nanoseconds + (is_tracing_ ? blocks / 10 : 0);
    if (is_tracing_) { records_.push_back({work, start, free_at_[stream], "k", {.grid = {blocks, 1, 1}}}); }
  }

  /// As cudaStreamSynchronize does, which cannot return before a hold has expired.
  void synchronise() const {
    while (seconds_now() < held_until_) { std::this_thread::yield(); }
  }

  void hold(double limit_s) override {
    finish();
    if (is_tracing_) { records_.push_back({activity_record::kind::hold, now_, now_ + 9000}); }
    now_ += 10'000;
    held_until_ = seconds_now() + limit_s;
  }

  released release(event_scope scope) override {
    const std::uint64_t start = now_;
    const std::uint64_t own_end = std::max(free_at_[0], now_);
    finish();
    const auto nanoseconds =
        scope == event_scope::own_stream ? own_end - start + own_events_ns : now_ - start + every_events_ns;
    return {static_cast<double>(nanoseconds) * 1e-9, seconds_now() >= std::exchange(held_until_, 0)};
  }

  void finish() override {
    for (const auto& [stream, moment] : free_at_) { now_ = std::max(now_, moment); }
  }

  void spin(std::int64_t cycles) override { run(0, 800 + cycles / 64 * 32); }
  void set_tracing(bool on) override { is_tracing_ = on; }

  void mark_end() override {
    now_ += 5000;
    records_.push_back({end_mark, now_, now_ + 800});
    now_ += 5000;
  }

  std::vector<activity_record> take_activity() override {
    if (loses_a_record) { records_.pop_back(); }
    std::ranges::reverse(records_);
    return std::exchange(records_, {});
  }

  bool loses_a_record = false;

 private:
  std::uint64_t now_ = 1;
  std::map<int, std::uint64_t> free_at_;
  double held_until_ = 0;
  bool is_tracing_ = false;
  std::vector<activity_record> records_;
};

class timing : public ::testing::Test {
 protected:
  launch_time once(const stopwatch::action& launch, pacing how) {
    const auto timed = watch.time(launch, how);
    gpu.run(0, 50'000);  // as comparing the outputs does
    gpu.finish();
    watch.read_trace();
    return *timed;
  }

  /// As a case times a side.
  double microseconds(const stopwatch::action& launch, timer_mode timer) {
    const timer_facts facts = watch.calibrate(timer);
    const pacing how = pacing_for(launch, timer);
    return facts.corrected(once(launch, how).seconds, how.style) * 1e6;
  }

  pacing pacing_for(const stopwatch::action& launch, timer_mode timer = timer_mode::trace) {
    return find_pacing(timer, {}, [&](pacing how) { return once(launch, how); });
  }

  fake_gpu gpu;
  stopwatch watch{&gpu};
};

TEST_F(timing, counts_work_on_every_stream_from_its_first_start_to_its_last_end) {
  const auto on_two_streams = [&] {
    gpu.run(0, 2000);
    gpu.run(7, 30'000);
    gpu.run(7, 10'000);
  };
  EXPECT_NEAR(microseconds(on_two_streams, timer_mode::trace), 40, 0.001);
  EXPECT_NEAR(microseconds(on_two_streams, timer_mode::events), 42.2, 0.001);
}

TEST_F(timing, gives_each_launch_its_own_records_when_the_trace_is_read_late) {
  std::vector<std::shared_ptr<launch_time>> launches;
  for (std::uint64_t length = 1; length <= 3; ++length) {
    launches.push_back(watch.time([&] { gpu.run(0, 1000 * length); }, {timing_style::traced}));
    gpu.run(0, 50'000);
  }
  watch.time([] {}, {});  // which switches the trace off
  for (std::size_t i = 0; i < launches.size(); ++i) {
    EXPECT_NEAR(launches[i]->seconds, 1e-6 * (i + 1), 1e-12);
    EXPECT_EQ(launches[i]->work.size(), 1U);
  }
}

TEST(gaps, count_as_the_usual_one_only_where_a_process_could_make_the_difference) {
  const auto microseconds = [](std::uint64_t gap_ns, bool is_in_graph = false) {
    launch_time traced{.seconds = static_cast<double>(3000 + 2 * gap_ns) * 1e-9};
    for (std::uint64_t i = 0; i < 3; ++i) {
      const std::uint64_t start = 1 + i * (1000 + gap_ns);
      traced.work.push_back({work, start, start + 1000, "k", {}, is_in_graph});
    }
    return with_usual_gaps(traced, 1.1e-6) * 1e6;
  };
  EXPECT_NEAR(microseconds(1050), 5.2, 1e-6);
  EXPECT_NEAR(microseconds(1350), 5.2, 1e-6);
  EXPECT_NEAR(microseconds(2000), 5.8, 1e-6);
  EXPECT_NEAR(microseconds(3000), 9, 1e-6);
  EXPECT_NEAR(microseconds(0), 3, 1e-6);
  EXPECT_NEAR(microseconds(800, true), 4.6, 1e-6);
}

TEST_F(timing, allows_for_each_gap_of_a_launch_that_events_must_time) {
  const auto offset_of = [&](int kernels) {
    const auto launch = [&] {
      for (int i = 0; i < kernels; ++i) { gpu.run(0, 1000, 100'000); }
    };
    return process_offset(pacing_for(launch), 1);
  };
  EXPECT_NEAR(offset_of(5) - offset_of(1), 2e-6, 1e-12);
}

TEST_F(timing, fails_where_the_trace_lacks_a_record) {
  gpu.loses_a_record = true;
  watch.time([&] { gpu.run(0, 1000); }, {timing_style::traced});
  EXPECT_THROW(watch.read_trace(), std::runtime_error);
}

TEST_F(timing, takes_many_short_blocks_by_events_on_the_traces_scale) {
  const auto many_blocks = [&] { gpu.run(0, 700'000, 1'000'000); };
  EXPECT_EQ(pacing_for(many_blocks).style, timing_style::by_events);
  EXPECT_NEAR(microseconds(many_blocks, timer_mode::trace), 700, 0.001);
}

TEST_F(timing, sizes_the_hold_for_a_slow_launcher) {
  const pacing how = pacing_for([&] {
    gpu.run(0, 1000);
    for (const double end = seconds_now() + 0.02; seconds_now() < end;) {}
    gpu.run(0, 1000);
  });
  EXPECT_EQ(how.style, timing_style::traced);
  EXPECT_GT(how.hold_s, 0.04);
}

TEST_F(timing, takes_a_side_that_waits_from_the_call) {
  const auto waits = [&] {
    gpu.run(3, 1000);
    gpu.synchronise();
  };
  for (const auto timer : {timer_mode::trace, timer_mode::events, timer_mode::wall}) {
    EXPECT_EQ(pacing_for(waits, timer).style, timing_style::from_call);
  }
}

TEST_F(timing, spends_no_launch_on_finding_out_about_a_long_one) {
  int launches = 0;
  const auto launch = [&](pacing /*how*/) {
    return launch_time{.most_blocks = static_cast<std::uint64_t>(++launches)};
  };
  EXPECT_EQ(find_pacing(timer_mode::trace, {0.3, 0.001}, launch).style, timing_style::by_events);
  EXPECT_EQ(launches, 0);
  EXPECT_EQ(find_pacing(timer_mode::trace, {0.3, 0.299}, launch).style, timing_style::traced) << "it was only loading";
}

TEST_F(timing, measures_the_timers_tick) {
  const timer_facts facts = watch.calibrate(timer_mode::trace);
  EXPECT_NEAR(facts.trace_step_s, 32e-9, 1e-12);
  EXPECT_NEAR(facts.corrected(0, timing_style::traced), 16e-9, 1e-12);
}

}  // namespace
}  // namespace kduel
