// Each side runs its own revision's code, wherever in the repository the change is.
#include "testing/repository.hpp"

namespace kduel {
namespace {

using revisions = repository;

TEST_F(revisions, need_no_sweep_file) {
  write("w.cpp", workload("", "1"));
  commit();
  write("w.cpp", workload("", "1", "41"));
  expect(2, {"gate", "w.cpp"});
  EXPECT_THAT(expect(3, {"gate", "w.cpp", "--old", "main"}).err, HasSubstr("out[0] is 41, expected 42"));
}

TEST_F(revisions, give_each_side_its_commit_and_that_commits_date) {
  write("w.cpp", workload("", "1"));
  write("sweep.json", R"({"source": "w.cpp"})");
  git({"add", "-A"});
  call({"env", "GIT_COMMITTER_DATE=2020-02-03T05:00:00+01:00", "git", "-c", "user.name=test", "-c",
        "user.email=test@example.invalid", "commit", "-q", "-m", "Long ago"});
  write("notes.txt", "Only a document changes.");
  commit();
  EXPECT_EQ(marks({"--old", "main~1"}), "1 1");
  const auto sides = checked().cases.at(0).sides;
  EXPECT_EQ(sides.front().commit, trim(call({"git", "rev-parse", "main~1"})));
  EXPECT_EQ(sides.front().commit_date, "2020-02-03T04:00:00Z");
  EXPECT_EQ(sides.back().commit, trim(call({"git", "rev-parse", "main"})));
  EXPECT_GT(sides.back().commit_date, sides.front().commit_date);
}

TEST_F(revisions, follow_a_header_and_leave_the_repository_alone) {
  write("bench/w.cpp", workload("#include <lib/outer.hpp>", "mark()", "answer"));
  write("inc/lib/outer.hpp", "#include \"inner.hpp\"\ninline int mark() { static int kept = MARK; return kept; }\n");
  write("inc/lib/inner.hpp", "#define MARK 1\nconstexpr int answer = 42;\n");
  write("sweep.json", R"({"source": "bench/w.cpp", "include": "inc"})");
  write(".gitattributes", "inc export-ignore\n");
  commit();
  EXPECT_EQ(marks(), "1 1");
  EXPECT_EQ(checked().differences.at(0).files, strings{});

  write("inc/lib/inner.hpp", "#define MARK 2\nconstexpr int answer = 42;\n");
  const auto state = [&] { return read(".git/index") + call({"find", ".", "-type", "f"}); };
  const std::string before = state();
  EXPECT_EQ(marks(), "1 2");
  EXPECT_EQ(checked().differences.at(0).files, strings{"inc/lib/inner.hpp"});
  EXPECT_EQ(checked().cases[0].sides[1].label, "v@new");
  EXPECT_EQ(state(), before);

  commit();
  write("inc/lib/inner.hpp", "#define MARK 3\nconstexpr int answer = 41;\n");
  EXPECT_EQ(marks({"--old", "HEAD~1", "--new", "HEAD"}), "1 2");
  EXPECT_THAT(expect(3, {"gate", "sweep.json", "--old", "main"}).err, HasSubstr("out[0] is 41, expected 42"));
  EXPECT_THAT(expect(2, {"gate", "sweep.json", "--old", "mian"}).err, HasSubstr(R"(did you mean "main"?)"));
  expect(2, {"gate", "sweep.json", "--old=--help"});
}

TEST_F(revisions, follow_a_second_source) {
  write("w.cpp", workload("int mark();", "mark()"));
  write("mark.cpp", "int mark() { return 1; }\n");
  write("sweep.json", R"({"source": ["w.cpp", "mark.cpp"]})");
  commit();
  write("mark.cpp", "int mark() { return 2; }\n");
  EXPECT_EQ(marks(), "1 2");
}

TEST_F(revisions, follow_a_submodule_as_it_was_pinned) {
  write("../dep/mark.hpp", "constexpr int mark = 1;\n");
  git({"-C", "../dep", "init", "-q"});
  commit("../dep");
  git({"submodule", "add", "-q", "--name", "other-name", top / "dep", "third/dep"});
  write("w.cpp", workload("#include <mark.hpp>", "mark"));
  write("sweep.json", R"({"source": "w.cpp", "include": "third/dep"})");
  commit();
  write("third/dep/mark.hpp", "constexpr int mark = 2;\n");
  commit("third/dep");
  EXPECT_EQ(marks(), "1 2");

  git({"submodule", "deinit", "-q", "-f", "third/dep"});
  EXPECT_THAT(expect(2, {"run", "sweep.json"}).err, HasSubstr("is empty"));
  fs::remove_all(folder / ".git/modules");
  fs::remove_all(top / "cache");
  EXPECT_THAT(expect(2, {"run", "sweep.json", "--old", "main"}).err, HasSubstr("git submodule update"));
}

TEST_F(revisions, keep_apart_two_builds_of_a_shared_library_and_of_the_one_that_it_needs) {
  const auto inner = [](int mark) {
    return fmt::format(
        "inline int& kept() {{ static int value = {}; return value; }}\nint inner() {{ return kept(); }}\n", mark);
  };
  write("inner.cpp", inner(1));
  write("outer.cpp", "int inner();\nint outer() { return inner(); }\n");
  write("make.sh",
        "c++ -shared -fPIC inner.cpp -Wl,-soname,libinner.so -o libinner.so\n"
        "c++ -shared -fPIC outer.cpp -Wl,-soname,libouter.so -Wl,-rpath,'$ORIGIN' -L. -linner -o libouter.so\n");
  write("w.cpp", workload("int outer();", "outer()"));
  write("sweep.json", R"({"source": "w.cpp", "prepare": ["sh", "make.sh"], "link": "libouter.so"})");
  commit();
  write("inner.cpp", inner(2));
  EXPECT_EQ(marks(), "1 2");
  EXPECT_THAT(checked().differences.at(0).files, ::testing::Contains("libinner.so"));
  EXPECT_FALSE(exists("libouter.so"));
  EXPECT_EQ(marks(), "1 2");
  EXPECT_THAT(last.err, Not(HasSubstr("compiling")));
}

TEST_F(revisions, keep_apart_libraries_that_share_a_folder_and_a_soname) {
  for (const std::string mark : {"1", "2"}) {
    write("mark.cpp", "int mark() { return " + mark + "; }\n");
    call({"c++", "-shared", "-fPIC", "mark.cpp", "-Wl,-soname,libmark1.so", "-o", "libmark" + mark + ".so"});
  }
  write("w.cpp", workload("int mark();", "mark()"));
  write("sweep.json", R"({"source": "w.cpp", "old": {"link": "libmark1.so"}, "new": {"link": "libmark2.so"}})");
  EXPECT_EQ(marks({}), "1 2");
}

TEST_F(revisions, borrow_a_workload_that_the_old_one_lacks) {
  write("mark.hpp", "constexpr int mark = 1;\n");
  commit();
  write("mark.hpp", "constexpr int mark = 2;\n");
  write("bench/w.cpp", workload("#include \"../mark.hpp\"", "mark"));
  write("sweep.json", R"({"source": "bench/w.cpp"})");
  EXPECT_EQ(marks(), "1 2");
  EXPECT_THAT(checked().notices.at(0), HasSubstr("bench/w.cpp does not exist"));
  EXPECT_EQ(checked().differences.at(0).files, strings{"mark.hpp"});
}

TEST_F(revisions, refuse_an_old_side_that_reaches_into_the_working_tree) {
  write("mark.hpp", "constexpr int mark = 1;\n");
  write("w.cpp", workload(fmt::format("#include \"{}/mark.hpp\"", folder.string()), "mark"));
  write("sweep.json", R"({"source": "w.cpp"})");
  commit();
  EXPECT_THAT(expect(4, {"gate", "sweep.json", "--old", "main"}).err, HasSubstr("working tree's mark.hpp"));
}

TEST_F(revisions, take_the_exam_from_the_old_one) {
  write("w.cpp", workload("", "1"));
  write("sweep.json", R"({"source": "w.cpp"})");
  commit();
  std::string rewritten = workload("", "2", "7");
  write("w.cpp", rewritten.replace(rewritten.find("42"), 2, "7"));
  expect(3, {"gate", "sweep.json", "--old", "main"});
  EXPECT_EQ(marks({"--old", "main", "--reference", "new"}), "1 2");
  EXPECT_EQ(checked().cases[0].sides[0].status, side_status::wrong);

  write("w.cpp", workload("", "2", "42", R"(p.output<float>("extra", 3);)"));
  EXPECT_THAT(expect(2, {"gate", "sweep.json", "--old", "main"}).err,
              HasSubstr("different buffers: \"extra\" is absent"));
}

TEST_F(revisions, list_added_and_removed_variants_and_fail_on_a_new_skip) {
  const auto with = [](const char* name) {
    return fmt::format(R"(p.variant("{}", [=](kduel::host h) {{ h[out][0] = 42; }});)", name);
  };
  write("w.cpp", workload("", "1", "42", with("before")));
  write("sweep.json", R"({"source": "w.cpp"})");
  commit();
  write("w.cpp", workload("", "2", "42", with("after")));
  EXPECT_THAT(expect(4, {"gate", "sweep.json", "--old", "main", "--check-only"}).err, HasSubstr("--allow-removed"));
  EXPECT_EQ(marks({"--old", "main", "--allow-removed"}), "1 2 - -");
  EXPECT_EQ(checked().cases[0].find_side("before")->presence, presence::removed);
  EXPECT_EQ(checked().cases[0].find_side("after")->presence, presence::added);

  write("w.cpp", workload("", "2", "42", R"(kduel::skip("too hard");)"));
  EXPECT_THAT(expect(4, {"gate", "sweep.json", "--old", "main", "--check-only"}).err, HasSubstr("too hard"));

  commit();
  write("w.cpp", workload("", "3"));
  write("sweep.json", R"({"source": "w.cpp", "old": "v", "new": "v"})");
  EXPECT_EQ(marks(), "3");
  EXPECT_EQ(checked().cases[0].sides.at(0).presence, presence::added);
}

TEST_F(revisions, hold_every_variant_against_a_named_old_side) {
  write("w.cpp", workload("", "1"));
  write("sweep.json", R"({"source": "w.cpp", "old": "v"})");
  commit();
  write("w.cpp", workload("", "2", "42", R"(p.variant("broken", [](kduel::host) {});)"));
  EXPECT_THAT(expect(3, {"gate", "sweep.json", "--old", "main", "--check-only"}).err, HasSubstr("broken is wrong"));
}

TEST_F(revisions, follow_a_renamed_workload) {
  write("w.cpp", workload("", "1"));
  commit();
  git({"mv", "w.cpp", "renamed.cpp"});
  write("renamed.cpp", workload("", "2"));
  write("sweep.json", R"({"source": "renamed.cpp"})");
  EXPECT_EQ(marks(), "1 2");
}

TEST_F(revisions, refuse_the_working_trees_library_and_prefer_a_sides_own_function) {
  write("mark.cpp", "int mark() { return 1; }\nextern \"C\" long a64l(const char*) { return 2; }\n");
  write("w.cpp", workload("int mark();", "mark()"));
  write("sweep.json", R"({"source": "w.cpp", "link": "-lmark"})");
  commit();
  call({"c++", "-shared", "-fPIC", "mark.cpp", "-o", "libmark.so"});
  write(".gitignore", "/lib\n");
  fs::create_directory(folder / "lib");
  fs::copy(folder / "libmark.so", folder / "lib");
  for (const std::string name : {"LIBRARY_PATH=", "LD_LIBRARY_PATH="}) {
    variables.push_back(name + (folder / "lib").string());
  }
  EXPECT_THAT(expect(4, {"gate", "sweep.json", "--old", "main"}).err, HasSubstr("working tree's lib/libmark.so"));

  write("w.cpp", workload("#include <cstdlib>", R"(a64l("x"))"));
  write("sweep.json", R"({"source": "w.cpp", "link": "libmark.so"})");
  EXPECT_EQ(marks({}), "2") << "the system's function displaced the library's";
}

TEST_F(revisions, fail_a_variant_that_was_dropped_from_only_some_cases) {
  const auto declaring = [](std::string_view condition) {
    return workload("", "1", "42",
                    fmt::format(R"(if ({}) p.variant("u", [=](kduel::host h) {{ h[out][0] = 42; }});)", condition));
  };
  write("w.cpp", declaring("true"));
  write("sweep.json", R"({"source": "w.cpp", "defines": {"N": [1, 2]}})");
  commit();
  write("w.cpp", declaring("N < 2"));
  EXPECT_THAT(expect(4, {"gate", "sweep.json", "--old", "main", "--check-only"}).err, HasSubstr("N=2: u was skipped"));
}

}  // namespace
}  // namespace kduel
