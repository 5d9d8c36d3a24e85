// Each Python side imports its own revision's code, or the run fails.
#include "testing/python_project.hpp"

#include <set>

namespace kduel {
namespace {

class python_revisions : public python_project {
 protected:
  void SetUp() override {
    need_python("import numpy");
    write(".gitignore", "__pycache__/\n*.so\n");
    write("sweep.json", R"({"source": "bench/bench.py"})");
    write_bench("from shop.deep import mark");
    write("src/shop/__init__.py", "");
    write("src/shop/deep/__init__.py", "def mark():\n    from .inner import MARK\n    return MARK\n");
    set_mark("old");
    commit();
    set_mark("new");
  }

  void write_bench(std::string_view defines_mark) const {
    write("bench/bench.py", fmt::format(R"py(import kduel
import numpy as np
{}
w = kduel.Workload("w")
w.inputs(lambda: np.random.rand(10))
w.variant(lambda x: kduel.note("mark", mark()) or -x, name="v")
)py",
                                        defines_mark));
  }

  void set_mark(std::string_view mark) const { write("src/shop/deep/inner.py", fmt::format("MARK = '{}'\n", mark)); }
  void set_path(const fs::path& entry) { variables.push_back("PYTHONPATH=" + entry.string()); }
  [[nodiscard]] std::string refusal() const {
    const finished ran = expect(4, {"gate", "sweep.json", "--check-only", "--old", "main"});
    return ran.err + ran.out;
  }
};

TEST_F(python_revisions, follow_a_deep_change_however_the_working_tree_is_on_the_path) {
  fs::create_directory_symlink(folder, top / "link");
  for (const fs::path& entry : {folder / "src", fs::path("src"), top / "link/src"}) {
    set_path(entry);
    EXPECT_EQ(marks(), "old new") << entry;
  }
  EXPECT_THAT(checked().differences.at(0).files, ::testing::ElementsAre("src/shop/deep/inner.py"));
  expect(0, {"gate", "bench/bench.py", "--check-only", "--old", "main"});
}

TEST_F(python_revisions, follow_an_editable_install) {
  write(top / "site/sitecustomize.py", fmt::format(R"py(import importlib.util, sys
class Finder:
    def find_spec(self, name, path, target=None):
        if name == "shop":
            return importlib.util.spec_from_file_location(name, "{}/src/shop/__init__.py")
sys.meta_path.append(Finder())
)py",
                                                   folder.string()));
  set_path(top / "site");
  EXPECT_EQ(marks(), "old new");
}

TEST_F(python_revisions, are_not_misled_by_stale_bytecode) {
  set_path(folder / "src");
  variables.emplace_back("PYTHONDONTWRITEBYTECODE");
  const fs::path file = folder / "src/shop/deep/inner.py";
  const auto when = fs::last_write_time(file);
  const strings plain_import{interpreter, "-c", "from shop.deep import mark; print(mark())"};
  call(plain_import);
  set_mark("now");
  fs::last_write_time(file, when);
  ASSERT_EQ(call(plain_import), "new\n") << "Python itself is misled";
  EXPECT_EQ(marks(), "old now");
}

TEST_F(python_revisions, keep_what_frameworks_compile_apart) {
  write_bench("import os\ndef mark(): return os.environ['TRITON_CACHE_DIR'].replace('/', '_')");
  commit();
  variables.emplace_back("TRITON_CACHE_DIR=" + (top / "stale").string());
  std::set<std::string> folders;
  for (const char* mark : {"one", "two", "two"}) {
    set_mark(mark);
    for (const auto& used : split(marks(), ' ')) { folders.insert(used); }
  }
  EXPECT_EQ(folders.size(), 3);
}

TEST_F(python_revisions, refuse_an_installed_copy_until_the_sweep_says_where_the_package_is) {
  fs::create_directories(top / "site-packages");
  fs::copy(folder / "src/shop", top / "site-packages/shop", fs::copy_options::recursive);
  set_path(top / "site-packages");
  EXPECT_THAT(refusal(), HasSubstr("import shop gives the copy in site-packages"));
  write("sweep.json", R"({"source": "bench/bench.py", "include": "src"})");
  set_mark("old");
  commit();
  set_mark("new");
  EXPECT_EQ(marks(), "old new");
}

TEST_F(python_revisions, refuse_code_that_only_the_working_tree_has) {
  const std::string by_path = fmt::format(R"py(import importlib.util, sys
spec = importlib.util.spec_from_file_location("inner", "{}/src/shop/deep/inner.py")
sys.modules["inner"] = importlib.util.module_from_spec(spec)
def mark(): return 1)py",
                                          folder.string());
  write_bench(by_path);
  commit();
  EXPECT_THAT(refusal(), HasSubstr("it loads the working tree's src/shop/deep/inner.py"));

  write_bench("try:\n    import native\nexcept ImportError:\n    pass\ndef mark(): return 1");
  commit();
  write("bench/native.so", "built by hand");
  EXPECT_THAT(refusal(), HasSubstr("has no bench/native.so"));
}

TEST_F(python_revisions, load_a_library_that_prepare_builds) {
  write("sweep.json", R"({"source": "bench/bench.py",
                          "prepare": ["c++", "-shared", "-fPIC", "mark.cpp", "-o", "bench/libmark.so"]})");
  write_bench("import ctypes, pathlib\nmark = ctypes.CDLL(str(pathlib.Path(__file__).parent / 'libmark.so')).mark");
  write("mark.cpp", R"(extern "C" int mark() { return 1; })");
  commit();
  write("mark.cpp", R"(extern "C" int mark() { return 2; })");
  EXPECT_EQ(marks(), "1 2");
}

TEST_F(python_revisions, do_not_pass_a_new_benchmark_that_meets_only_itself) {
  set_mark("old");
  set_path(folder / "src");
  fs::copy(folder / "bench/bench.py", folder / "bench/added.py");
  write("bench/added.py", read("bench/added.py") + "# a new one\n");
  expect(4, {"gate", "bench/added.py", "--check-only", "--old", "main"});
  set_mark("new");
  expect(0, {"gate", "bench/added.py", "--check-only", "--old", "main"});
}

TEST_F(python_revisions, can_be_bisected) {
  write("bench/bench.py", R"py(import kduel, numpy as np
from shop.deep import mark
w = kduel.Workload("w")
w.inputs(lambda: np.random.rand(10))
w.variant(lambda x: x if mark() == "bad" else -x, name="v")
)py");
  set_path(folder / "src");
  std::string culprit;
  for (const char* mark : {"good", "good too", "bad", "bad"}) {
    set_mark(mark);
    write("notes.txt", unique_id());
    commit();
    if (culprit.empty() && std::string_view(mark) == "bad") { culprit = call({"git", "rev-parse", "HEAD"}); }
  }
  const strings bisect{"bisect", "bench/bench.py", "--good", "HEAD~3", "--bad", "HEAD", "--budget", "0.05"};
  EXPECT_THAT(expect(0, bisect).out, ::testing::EndsWith(culprit));
}

TEST_F(python_revisions, can_be_two_interpreters) {
  write("other/python", fmt::format("#!/bin/sh\nMARK=other exec {} \"$@\"\n", shell_words({interpreter})));
  fs::permissions(folder / "other/python", fs::perms::owner_all);
  write_bench("import os\ndef mark(): return os.environ.get('MARK', 'usual')");
  write("sweep.json", R"({"source": "bench/bench.py", "old": {"python": "other/python"}})");
  EXPECT_EQ(marks({}), "other usual");
  EXPECT_THAT(checked().differences.at(0).files, ::testing::ElementsAre("(python)"));
}

}  // namespace
}  // namespace kduel
