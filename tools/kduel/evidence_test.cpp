// A gate between revisions passes only on what it built, checked and compared.
#include "testing/repository.hpp"

namespace kduel {
namespace {

class evidence : public repository {
 protected:
  [[nodiscard]] std::string refusal() const {
    return expect(4, {"gate", "sweep.json", "--old", "main", "--check-only"}).err;
  }

  static std::string variant(std::string_view name, int mark) {
    return fmt::format(R"(p.variant("{}", [=](kduel::host h) {{ h[out][0] = 42; h.note("mark", {}); }});)", name, mark);
  }
};

TEST_F(evidence, comes_from_the_build_keys_of_each_revisions_own_sweep) {
  write("w.cpp", workload("", "MARK"));
  write("sweep.json", R"({"source": "w.cpp", "defines": {"MARK": 1}})");
  commit();
  fs::rename(folder / "w.cpp", folder / "moved.cpp");
  write("sweep.json", R"({"source": "moved.cpp", "defines": {"MARK": 2}})");
  EXPECT_EQ(marks(), "1 2");
  commit();
  write("sweep.json", R"({"source": "moved.cpp", "defines": {"MARK": 3}})");
  EXPECT_EQ(marks({"--old", "HEAD~1", "--new", "HEAD"}), "1 2");
}

TEST_F(evidence, is_missing_for_a_case_or_a_side_that_left_the_sweep) {
  write("w.cpp", workload("", "1", "42", variant("u", 2)));
  write("sweep.json", R"({"source": "w.cpp", "cases": [{}, {"cache": "warm"}]})");
  commit();
  write("sweep.json", R"({"source": "w.cpp"})");
  EXPECT_THAT(refusal(), HasSubstr("cache=warm"));
  write("sweep.json", R"({"source": "w.cpp", "new": "v", "cases": [{}, {"cache": "warm"}]})");
  EXPECT_THAT(refusal(), HasSubstr("this one does not"));
  EXPECT_EQ(marks({"--old", "main", "--allow-removed"}), "1 1 - 1 1 -");
}

TEST_F(evidence, follows_a_variant_through_a_declared_rename) {
  write("w.cpp", workload("", "1", "42", variant("fast", 5)));
  write("sweep.json", R"({"source": "w.cpp"})");
  commit();
  write("w.cpp", workload("", "1", "42", variant("faster", 6)));
  EXPECT_THAT(refusal(), HasSubstr("fast"));
  write("sweep.json", R"({"source": "w.cpp", "renamed": {"fast": "faster"}})");
  EXPECT_EQ(marks(), "1 1 5 6");
  EXPECT_EQ(checked().cases[0].find_side("faster")->against, "fast");
}

TEST_F(evidence, is_missing_where_the_working_tree_stood_in_for_everything) {
  write("notes.md", "");
  commit();
  write("w.cpp", workload("", "1"));
  write("sweep.json", R"({"source": "w.cpp"})");
  EXPECT_THAT(refusal(), HasSubstr("--allow-new"));
  EXPECT_EQ(marks({"--old", "main", "--allow-new"}), "1 1");

  commit();
  write("notes.md", "A change to a document alone.");
  EXPECT_EQ(marks(), "1 1");
  EXPECT_TRUE(checked().differences.at(0).same_code);
}

TEST_F(evidence, is_missing_for_uncommitted_changes_in_another_repository) {
  write("../library/mark.hpp", "constexpr int mark = 1;\n");
  git({"-C", "../library", "init", "-q"});
  commit("../library");
  write("w.cpp", workload("#include <mark.hpp>", "mark"));
  write("sweep.json", R"({"source": "w.cpp", "include": "../library"})");
  commit();
  EXPECT_EQ(marks(), "1 1");
  write("../library/mark.hpp", "constexpr int mark = 2;\n");
  EXPECT_THAT(refusal(), HasSubstr("library/mark.hpp"));
}

TEST_F(evidence, for_a_lone_side_with_no_reference_comes_from_its_baseline) {
  const auto lone = [&](std::string_view label, std::string_view name) {
    sweep_of("faults", fmt::format(R"("new": {{"variant": "{}", "label": "{}"}}, "axes": {{"has_reference": false}},
                                      "threshold": "900%", "budget": 0.05)",
                                   name, label));
  };
  lone("it", "right");
  expect(0, {"run", "sweep.json", "-o", "base.json"});
  EXPECT_TRUE(load("base.json").cases.at(0).sides.at(0).unchecked);
  expect(0, {"gate", "sweep.json", "--baseline", "base.json"});
  expect(4, {"gate", "sweep.json", "--baseline", "base.json", "--seed", "5"});
  lone("it", "off_by_one");
  expect(3, {"gate", "sweep.json", "--baseline", "base.json"});
}

TEST_F(evidence, is_missing_where_both_sides_skip_one_case) {
  sweep_of("faults", R"("old": "skips", "new": "skips", "axes": {"n": [1, 2]}, "threshold": "50%", "budget": 0.05)");
  EXPECT_THAT(expect(4, {"gate", "sweep.json"}).err, HasSubstr("not for two"));
}

}  // namespace
}  // namespace kduel
