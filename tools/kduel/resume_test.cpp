// Nothing is lost to a kill, an interrupt, a full disk or a failed run, and no player is left behind.
#include "testing/sandbox.hpp"

#include <kduel/workload/rng.hpp>

#include <fcntl.h>

#include <csignal>
#include <thread>

namespace kduel {
namespace {

using namespace std::chrono_literals;

class resume : public sandbox {
 protected:
  resume() {
    sweep_of("faults", R"("old": "fast", "new": "right", "axes": {"n": {"from": 101, "to": 140}}, "budget": 0.01)");
  }

  /// The processes that work in the sandbox and have `word` in their command line.
  [[nodiscard]] std::vector<int> processes(std::string_view word) const {
    std::vector<int> found;
    for (const fs::path& process : fs::directory_iterator("/proc")) {
      try {
        if (same_file(process / "cwd", folder) && read_file(process / "cmdline").find(word) != std::string::npos) {
          found.push_back(std::stoi(process.filename()));
        }
      } catch (const failure&) { continue; }  // it has just ended
    }
    return found;
  }

  static bool eventually(const std::function<bool()>& holds) {
    for (int attempt = 0; attempt < 3000 && !holds(); ++attempt) { std::this_thread::sleep_for(10ms); }
    return holds();
  }

  void stop_after_two_cases(int signal) const {
    const child_process running(command_for({"run", "sweep.json", "-o", "r.json"}), {-1, -1, -1});
    ASSERT_TRUE(eventually([&] { return exists("r.json.partial") && split(read("r.json.partial"), '\n').size() > 3; }));
    ::kill(processes("sweep.json").at(0), signal);
    ASSERT_TRUE(eventually([&] { return running.has_ended(); }));
  }

  void expect_each_case_once() const {
    const result whole = load();
    EXPECT_TRUE(whole.complete);
    ASSERT_EQ(whole.cases.size(), 40U);
    for (int i = 0; i < 40; ++i) {
      EXPECT_EQ(to_string(whole.cases[i].id.axes.front().second), std::to_string(101 + i));
      EXPECT_TRUE(whole.cases[i].sides.at(1).paired);
    }
    EXPECT_FALSE(exists("r.json.partial"));
  }

  const strings resuming{"run", "sweep.json", "-o", "r.json", "--resume"};
};

TEST_F(resume, gives_each_case_once_after_kills_at_random_moments) {
  rng random(7, 0);
  for (int kills = 0; kills < 25 && !exists("r.json"); ++kills) {
    const child_process killed_at_end_of_scope(command_for(resuming), {-1, -1, -1});
    std::this_thread::sleep_for(random.below(120) * 1ms);
  }
  expect(0, resuming);
  expect_each_case_once();
  const auto first = load().cases.front().sides.front().samples_s;
  expect(0, resuming);
  EXPECT_EQ(load().cases.front().sides.front().samples_s, first);
}

TEST_F(resume, keeps_finished_cases_after_an_interrupt_and_says_that_it_is_incomplete) {
  stop_after_two_cases(SIGINT);
  const result partial = load();
  EXPECT_FALSE(partial.complete);
  expect(4, {"compare", "r.json", "r.json"});
  expect(0, resuming);
  expect_each_case_once();
  const auto& before = partial.cases.front().sides.front().samples_s;
  const auto after = load().cases.front().sides.front().samples_s;
  EXPECT_TRUE(std::equal(before.begin(), before.end(), after.begin())) << "the first case was measured again";
}

TEST_F(resume, refuses_a_changed_sweep_or_changed_code) {
  fs::copy(build_folder() / "tests/host_faults.so", folder / "own.so");
  write("sweep.json",
        R"({"module": "own.so", "workload": "faults", "new": "slow", "axes": {"n": {"from": 101, "to": 400}}})");
  stop_after_two_cases(SIGKILL);
  EXPECT_FALSE(load("r.json.partial").complete);
  EXPECT_THAT(expect(2, {"run", "sweep.json", "-o", "r.json", "--resume", "--seed", "9"}).err,
              HasSubstr("the sweep or its options"));
  write("own.so", read("own.so") + "changed");
  EXPECT_THAT(expect(2, resuming).err, HasSubstr("the code"));
  EXPECT_GE(load("r.json.partial").cases.size(), 2U);
}

TEST_F(resume, refuses_another_reference) {
  expect(0, {"run", "sweep.json", "-o", "r.json", "-a", "n=1"});
  EXPECT_THAT(expect(2, {"run", "sweep.json", "-o", "r.json", "-a", "n=1", "--resume", "--reference", "new"}).err,
              HasSubstr("the sweep or its options"));
}

TEST_F(resume, keeps_timings_that_a_check_would_replace) {
  expect(0, {"run", "sweep.json", "-o", "r.json", "-a", "n=1"});
  const std::string timed = read("r.json");
  for (int repeat = 0; repeat < 2; ++repeat) {
    expect(0, {"run", "sweep.json", "-o", "r.json", "-a", "n=1", "--check-only"});
    EXPECT_EQ(read("r.json.previous"), timed);
  }
}

TEST_F(resume, ends_at_a_signal_while_a_read_is_blocked) {
  call({"mkfifo", "silent.json"});
  for (const int signal : {SIGINT, SIGTERM}) {
    const child_process running(command_for({"run", "silent.json"}), {-1, -1, -1});
    const descriptor writer(::open((folder / "silent.json").c_str(), O_WRONLY));  // returns once kduel is reading
    ::kill(processes("silent.json").at(0), signal);
    EXPECT_TRUE(eventually([&] { return running.has_ended(); }));
  }
}

TEST_F(resume, says_so_when_it_runs_out_of_memory) {
  sweep_of("faults", R"("axes": {"n": {"from": 101, "to": 100000}})");
  const auto ran =
      run_process({{"prlimit", "--as=200000000", program, "run", "sweep.json", "--dry-run"}, folder, variables});
  EXPECT_EQ(ran.ending, "exited with status 4");
  EXPECT_THAT(ran.err, HasSubstr("too little host memory"));
}

TEST_F(resume, goes_on_after_a_full_disk) {
  write(
      "sweep.json",
      R"({"workload": "sum", "old": "masked", "new": "in_memory", "axes": {"n": {"from": 101, "to": 140}}, "budget": 0.01})");
  const auto ran = run_process(
      {{"prlimit", "--fsize=30000:unlimited", program, "run", "sweep.json", "-o", "r.json"}, folder, variables});
  EXPECT_EQ(ran.ending, "exited with status 4");
  EXPECT_THAT(ran.err, HasSubstr("--resume"));
  expect(0, resuming);
  expect_each_case_once();
}

TEST_F(resume, never_destroys_an_earlier_result) {
  expect(0, {"run", "sweep.json", "-o", "r.json", "-a", "n=1"});
  const std::string earlier = read("r.json");
  stop_after_two_cases(SIGTERM);
  EXPECT_EQ(read("r.json"), earlier);

  sweep_of("faults", R"("new": "crashes", "axes": {"n": 2})");
  expect(4, {"run", "sweep.json", "-o", "r.json"});
  EXPECT_EQ(read("r.json"), earlier);
  sweep_of("faults", R"("new": "off_by_one")");
  expect(3, {"run", "sweep.json", "-o", "r.json"});
  expect(3, {"run", "sweep.json", "-o", "r.json"});
  EXPECT_EQ(read("r.json.previous"), earlier);
}

TEST_F(resume, leaves_no_player_behind_and_shares_no_output) {
  sweep_of("faults", R"("new": "hangs", "axes": {"n": 2})");
  const child_process running(command_for({"run", "sweep.json", "-o", "r.json"}), {-1, -1, -1});
  ASSERT_TRUE(eventually([&] { return exists("r.json.partial") && !read("r.json.partial").empty(); }));
  EXPECT_THAT(expect(2, {"run", "sweep.json", "-o", "r.json"}).err, HasSubstr("another kduel"));
  ASSERT_TRUE(eventually([&] { return processes("--internal-player").size() == 2; }));
  ::kill(processes("sweep.json").at(0), SIGKILL);
  EXPECT_TRUE(eventually([&] { return processes("--internal-player").empty(); }));
}

}  // namespace
}  // namespace kduel
