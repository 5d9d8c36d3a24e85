// `kduel bisect` on a real repository. The search itself is tested on simulated histories.
#include "testing/repository.hpp"

#include <thread>

namespace kduel {
namespace {

class bisecting : public repository {
 protected:
  bisecting() {
    write("w.cpp", workload(R"(#include <chrono>
int cost();
int answer();
static int work() {
  for (const auto start = std::chrono::steady_clock::now(); std::chrono::steady_clock::now() - start < std::chrono::microseconds(cost());) {}
  return answer();
})",
                            "1", "work()", R"(p.variant("u", [=](kduel::host h) { h[out][0] = 42; });)"));
    write("sweep.json",
          R"({"source": ["w.cpp", "code.cpp"], "old": "u", "new": "v", "threshold": "20%", "budget": 0.3})");
  }

  /// Returns the commit's hash.
  std::string change(std::string_view cost, int answer = 42) {
    write("code.cpp", fmt::format("int cost() {{ return {}; }}\nint answer() {{ return {}; }}\n", cost, answer));
    write("notes.txt", unique_id());
    commit();
    return call({"git", "rev-parse", "HEAD"});
  }

  const strings searching{"bisect", "sweep.json", "--good", "start", "--bad", "main"};
};

TEST_F(bisecting, finds_the_first_slow_commit_and_goes_on_after_a_kill) {
  change("100");
  git({"tag", "start"});
  change("100");
  change("does not compile");
  change("101");
  const std::string culprit = change("200");
  change("200");
  change("600");
  write("code.cpp", "uncommitted");
  {
    const child_process killed_at_end_of_scope(command_for(searching), {-1, -1, -1});
    const auto has_begun = [&] { return !run_process({{"find", top / "cache", "-name", "answers.json"}}).out.empty(); };
    for (int attempt = 0; attempt < 3000 && !has_begun(); ++attempt) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }
  const auto ran = expect(0, searching);
  EXPECT_THAT(ran.err, HasSubstr("a search that was cut short"));
  EXPECT_THAT(ran.out, ::testing::EndsWith("\n" + culprit));
  EXPECT_THAT(ran.out, HasSubstr("several steps"));
  EXPECT_EQ(read("code.cpp"), "uncommitted");
}

TEST_F(bisecting, finds_the_merge_that_brought_a_wrong_answer_and_admits_a_gap) {
  change("100");
  git({"tag", "start"});
  EXPECT_THAT(expect(2, searching).err, HasSubstr("is not among the first parents"));
  change("100");
  EXPECT_THAT(expect(4, searching).err, HasSubstr("nothing to find"));

  git({"checkout", "-q", "-b", "topic"});
  change("100", 41);
  git({"checkout", "-q", "main"});
  git({"merge", "-q", "--no-ff", "-m", "Merge the topic", "topic"});
  const std::string merge = call({"git", "rev-parse", "HEAD"});
  EXPECT_THAT(expect(0, searching).out, ::testing::EndsWith(merge));

  change("100");
  git({"tag", "-f", "start"});
  change("does not compile");
  change("100", 41);
  EXPECT_THAT(expect(5, searching).out, HasSubstr("could not be built"));
}

}  // namespace
}  // namespace kduel
