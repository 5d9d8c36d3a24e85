// The copies of a project that kduel keeps, and "prepare", which runs in them.
#include "testing/cached_repository.hpp"

namespace kduel {
namespace {

class trees : public cached_repository {
 protected:
  [[nodiscard]] located_build located(const std::string& keys, const cache_folder& cache = {}) const {
    return locate_keys(R"("source": "w.cpp", )" + keys, cache);
  }

  void write_program(const fs::path& name, const std::string& script) const {
    write(name, "#!/bin/sh\n" + script);
    fs::permissions(folder / name, fs::perms::owner_all);
  }
};

TEST_F(trees, are_mended_when_a_file_is_lost_or_changed) {
  write("w.cpp", "old");
  write("inc/a.hpp", "old");
  commit();
  write("w.cpp", "new");
  const fs::path root = located(R"("revision": "main")").root;
  fs::remove(root / "w.cpp");
  replace_file(root / "inc/a.hpp", "bad");
  const located_build side = located(R"("revision": "main")");
  EXPECT_FALSE(side.stood_in);
  EXPECT_EQ(read_file(side.spec.sources.at(0)) + read_file(side.root / "inc/a.hpp"), "oldold");
}

TEST_F(trees, share_a_cache_that_keeps_only_the_newest_entries_of_any_kind) {
  std::vector<fs::path> profiles;
  {
    const cache_folder cache;
    for (int age = 0; age < 50; ++age) {
      profiles.push_back(cache.entry("profiles", std::to_string(age)));
      fs::last_write_time(profiles.back(), fs::file_time_type::clock::now() - std::chrono::hours(age));
    }
  }
  const cache_folder reopened;
  EXPECT_TRUE(fs::exists(profiles[39]));
  EXPECT_FALSE(fs::exists(profiles[40]));
}

TEST_F(trees, let_the_projects_build_decide_what_is_stale) {
  write("w.cpp", "");
  write("a.txt", "a");
  write("b.txt", "b");
  write("../outside.txt", "1");
  write("Makefile",
        fmt::format("all.out: $(wildcard *.txt) {}/outside.txt\n\tcat $^ >$@; printf x >>runs\n", top.string()));
  const auto made = [&] {
    const fs::path root = located(R"("prepare": ["make"])").root;
    return read_file(root / "all.out") + read_file(root / "runs");
  };
  EXPECT_EQ(made(), "ab1x");
  write("notes.md", "");
  EXPECT_EQ(made(), "ab1x");
  write("../outside.txt", "2");
  EXPECT_EQ(made(), "ab2xx");
  write("a.txt", "A");
  fs::last_write_time(folder / "a.txt", fs::file_time_type::clock::now() - std::chrono::hours(1));
  EXPECT_EQ(made(), "Ab2xxx");
  fs::remove(folder / "b.txt");
  EXPECT_EQ(made(), "A2x");
}

TEST_F(trees, suit_a_command_that_works_only_once) {
  write("w.cpp", "source");
  commit();
  for (const char* script : {"printf ' patched' >>w.cpp", "mkdir build && printf ' patched' >>w.cpp"}) {
    const std::string keys = fmt::format(R"("revision": "main", "prepare": ["sh", "-c", "{}"])", script);
    EXPECT_EQ(read_file(located(keys).spec.sources.at(0)), "source patched");
    EXPECT_EQ(read_file(located(keys).spec.sources.at(0)), "source patched");
  }
}

TEST_F(trees, are_prepared_once_a_run_and_never_under_another_runs_feet) {
  write("w.cpp", "1");
  const std::string keys = R"("prepare": ["sh", "-c", "cat w.cpp >>made"])";
  const cache_folder first_run;
  const fs::path root = located(keys, first_run).root;
  EXPECT_EQ(located(keys + R"(, "flags": "-O1")", first_run).root, root);
  write("w.cpp", "2");
  EXPECT_EQ(read_file(located(keys).root / "made"), "2");
  EXPECT_EQ(read_file(root / "made"), "1");
}

TEST_F(trees, keep_two_commands_apart_outside_git) {
  fs::remove_all(folder / ".git");
  write("Makefile", "mark.o: w.cpp\n\tprintf $(MARK) >$@\n");
  write("w.cpp", "");
  write("mark.o", "stale");
  write("bench/w.cpp", "");
  folder /= "bench";
  const cache_folder cache;
  const auto library = [&](int mark) {
    const auto keys = fmt::format(R"("prepare": ["make", "-C", "..", "MARK={}"], "link": "../mark.o")", mark);
    return located(keys, cache).spec.link.at(0);
  };
  const std::string first = library(1);
  EXPECT_EQ(read_file(library(2)), "2");
  EXPECT_EQ(read_file(first), "1");
  EXPECT_EQ(read("../mark.o"), "stale");
}

TEST_F(trees, take_the_place_of_the_working_tree_in_variables) {
  const auto write_marks = [&](const std::string& mark) {
    write("inc/mark.hpp", "#define MARK " + mark + "\n");
    write_program("tools/make-mark",
                  "c++ -fPIC -c -DTOOL=" + mark + " $MARK_FLAGS mark.cpp && ar rcs libmark.a mark.o\n");
    write("more/more.hpp", "#define MORE " + mark + "\n");
  };
  write("mark.cpp", "#include <mark.hpp>\n#include <more.hpp>\nint mark() { return 100 * MARK + 10 * MORE + TOOL; }\n");
  write("w.cpp", workload("#include <mark.hpp>\nint mark();", "1000 * MARK + mark()"));
  write("sweep.json", R"({"source": "w.cpp", "prepare": ["make-mark"], "link": "-lmark"})");
  write_marks("1");
  commit();
  write_marks("2");
  fs::create_directory_symlink(folder, top / "link");
  variables.insert(variables.end(), {fmt::format("CPATH=/nowhere:{}/link/inc", top.string()),
                                     fmt::format("MARK_FLAGS=-Wall -I{}/more", folder.string()),
                                     fmt::format("PATH={}/tools:{}", folder.string(), environment_variable("PATH")),
                                     "LIBRARY_PATH=" + folder.string()});
  EXPECT_EQ(marks(), "1111 2222");
}

TEST_F(trees, refuse_a_build_that_names_the_working_tree_outright) {
  write("w.cpp", "#include <mark.hpp>\n");
  write("inc/mark.hpp", "");
  write("Makefile", fmt::format("w.o: w.cpp\n\tc++ -I{}/inc -c w.cpp\n", folder.string()));
  commit();
  EXPECT_THAT([&] { return located(R"("revision": "main", "prepare": ["make"])"); },
              ::testing::ThrowsMessage<failure>(HasSubstr("working tree's inc")));

  write("Makefile", "w.o: w.cpp\n\tc++ -MD -I$(HOME)/project/inc -c w.cpp\n");
  commit();
  EXPECT_THAT(
      [&] { return located(fmt::format(R"("revision": "main", "prepare": ["make", "HOME={}"])", top.string())); },
      ::testing::ThrowsMessage<failure>(HasSubstr("working tree's inc/mark.hpp")));
}

TEST_F(trees, come_from_a_partial_clone_in_one_fetch) {
  for (const std::string state : {"old", "new"}) {
    for (const std::string name : {"w.cpp", "a.hpp", "b.hpp", "c.hpp"}) { write(name, state + name); }
    commit();
  }
  git({"config", "uploadpack.allowFilter", "true"});
  git({"clone", "-q", "--filter=blob:none", "file://" + folder.string(), top / "clone"});
  folder = top / "clone";
  const auto fetches = [&] { return split(call({"find", ".git/objects/pack", "-name", "*.pack"}), '\n').size(); };
  const std::size_t before = fetches();
  EXPECT_EQ(read_file(located(R"("revision": "HEAD~1")").root / "c.hpp"), "oldc.hpp");
  EXPECT_EQ(fetches(), before + 1);
}

TEST_F(trees, need_only_the_large_files_that_a_build_uses) {
  write("w.cpp", "");
  write("big.a", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n");
  write(".gitattributes", "*.a filter=lfs\n");
  commit();
  // As Git LFS does for an object that it cannot get.
  git({"config", "filter.lfs.smudge", R"(test -n "$GIT_LFS_SKIP_DOWNLOAD_ERRORS" && cat)"});
  git({"config", "filter.lfs.required", "true"});
  EXPECT_THAT(located(R"("revision": "main")").notices.at(0), HasSubstr("lacks big.a"));
  const auto link = [&] { return read_file(located(R"("revision": "main", "link": "big.a")").spec.link.at(0)); };
  EXPECT_THAT(link, ::testing::ThrowsMessage<failure>(HasSubstr("git lfs fetch")));
  git({"config", "filter.lfs.smudge", "cat >/dev/null; printf fetched"});
  EXPECT_EQ(link(), "fetched");
}

}  // namespace
}  // namespace kduel
