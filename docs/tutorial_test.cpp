// Follows tutorial.md: it runs each "$ " line, and makes each edit that a diff shows. With no GPU, a command that needs
// one must get as far as saying so, which it does only after it has compiled the code, or as missing the result.
#include "testing/sandbox.hpp"

#include <iostream>

namespace kduel {
namespace {

class tutorial : public sandbox {
 protected:
  tutorial() {
    variables.push_back(fmt::format("PATH={}:{}", program.parent_path().string(), environment_variable("PATH")));
    write("../gitconfig", "[user]\nname = test\nemail = test@example.invalid\n");
    std::erase(variables, "GIT_CONFIG_GLOBAL=/dev/null");
    variables.push_back("GIT_CONFIG_GLOBAL=" + (top / "gitconfig").string());
  }

  void edit(const strings& diff) const {
    std::string before;
    std::string after;
    for (const auto& line : diff) {
      if (!line.starts_with('+')) { before += line.substr(1) + "\n"; }
      if (!line.starts_with('-')) { after += line.substr(1) + "\n"; }
    }
    std::string source = read("mine.cu");
    ASSERT_THAT(source, HasSubstr(before));
    write("mine.cu", source.replace(source.find(before), before.size(), after));
  }

  /// A command is to succeed, unless a comment says that it "exits 1".
  void run(const std::string& typed) {
    const auto ran = run_process({{"sh", "-c", typed}, folder, variables});
    std::cout << "$ " << typed << "\n" << ran.err << ran.out << std::flush;
    ++commands;
    if (!has_gpu && typed.starts_with("kduel") && !typed.starts_with("kduel init")) {
      EXPECT_THAT(ran.err, ::testing::AnyOf(HasSubstr("no GPU"), HasSubstr("cannot read result.json")));
      EXPECT_THAT(ran.err, Not(HasSubstr("cannot build")));
    } else if (typed.ends_with("# exits 1")) {
      EXPECT_EQ(ran.ending, "exited with status 1");
    } else {
      EXPECT_TRUE(ran.succeeded()) << ran.ending;
    }
  }

  bool has_gpu = expect(0, {"list"}).out.find("devices: none") == std::string::npos;
  int commands = 0;
};

TEST_F(tutorial, can_be_followed) {
  std::string fence;
  strings diff;
  for (const auto& line : split(read_file(source_folder() / "docs/tutorial.md"), '\n')) {
    if (line.starts_with("```")) {
      if (!diff.empty()) { edit(std::exchange(diff, {})); }
      fence = line;
    } else if (fence == "```diff") {
      diff.push_back(line);
    } else if (fence == "```console" && line.starts_with("$ ")) {
      run(line.substr(2));
    }
    if (HasFailure()) { return; }
  }
  EXPECT_GT(commands, 5);
}

}  // namespace
}  // namespace kduel
