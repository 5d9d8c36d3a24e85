// Users' sources: the cache, macros, errors, and names that a shell would act on.
#include "testing/repository.hpp"

#include <future>

namespace kduel {
namespace {

using compiling = repository;

TEST_F(compiling, reuses_a_build_until_anything_that_it_depends_on_changes) {
  write(
      "w.cpp",
      workload("#include <outer.hpp>\n#if __has_include(<extra.hpp>)\n#define EXTRA 50\n#else\n#define EXTRA 0\n#endif",
               "mark + EXTRA"));
  write("first/unrelated.hpp", "");
  write("second/outer.hpp", "#include <inner.hpp>\n");
  write("second/inner.hpp", "constexpr int mark = 1;\n");
  write("sweep.json", R"({"source": "w.cpp", "include": ["first", "second"]})");
  EXPECT_EQ(marks({}), "1");
  write("notes.txt", "");
  EXPECT_EQ(marks({}), "1");
  EXPECT_THAT(last.err, Not(HasSubstr("compiling")));

  const auto written = fs::last_write_time(folder / "second/inner.hpp");
  write("second/inner.hpp", "constexpr int mark = 2;\n");
  fs::last_write_time(folder / "second/inner.hpp", written);
  EXPECT_EQ(marks({}), "2");
  write("first/inner.hpp", "constexpr int mark = 3;\n");
  EXPECT_EQ(marks({}), "3");
  write("first/extra.hpp", "");
  EXPECT_EQ(marks({}), "53");
}

TEST_F(compiling, notices_another_compiler_and_a_changed_archive) {
  const auto build_archive = [&](const std::string& mark) {
    write("mark.cpp", "int mark() { return " + mark + "; }\n");
    call({"c++", "-c", "-fPIC", "mark.cpp"});
    call({"ar", "rcs", "libmark.a", "mark.o"});
  };
  const auto write_compiler = [&](const std::string& tens) {
    write("cc", "#!/bin/sh\nexec c++ -DTENS=" + tens + " \"$@\"\n");
    fs::permissions(folder / "cc", fs::perms::owner_all);
  };
  variables.push_back("CXX=" + (folder / "cc").string());
  write("w.cpp", workload("int mark();", "TENS + mark()"));
  write("sweep.json", R"({"source": "w.cpp", "link": ["-L.", "-lmark"]})");
  write_compiler("10");
  build_archive("1");
  EXPECT_EQ(marks({}), "11");
  build_archive("2");
  EXPECT_EQ(marks({}), "12");
  write_compiler("20");
  EXPECT_EQ(marks({}), "22");
}

TEST_F(compiling, lets_two_runs_share_the_cache_at_once) {
  write("w.cpp", workload("", "MARK"));
  write("sweep.json", R"({"source": "w.cpp", "defines": {"MARK": [1, 2]}})");
  commit();
  auto other =
      std::async([&] { expect(0, {"run", "sweep.json", "--check-only", "--old", "main", "-o", "other.json"}); });
  EXPECT_EQ(marks(), "1 1 2 2");
  other.get();
  EXPECT_EQ(load("other.json").cases.at(1).id.title(), "w MARK=2");
  EXPECT_EQ(marks({"-a", "MARK=2"}), "2");
  EXPECT_THAT(last.err, Not(HasSubstr("compiling")));
}

TEST_F(compiling, lets_sides_differ_in_build_keys) {
  write("w.cpp", workload("", "A + B"));
  write(
      "sweep.json",
      R"({"source": "w.cpp", "defines": {"A": 10, "B": 1}, "old": "v", "new": {"label": "two", "defines": {"B": 2}}})");
  EXPECT_EQ(marks({}), "11 12");
  EXPECT_EQ(checked().cases[0].sides[1].label, "two");
  EXPECT_EQ(checked().differences.at(0).files, strings{"(defines)"});
}

TEST_F(compiling, duels_two_copies_of_a_library_and_notices_one_that_is_not_read) {
  write("w.cpp", workload("#include <mark.hpp>", "mark"));
  write("v1/mark.hpp", "constexpr int mark = 1;\n");
  write("v2/below/mark.hpp", "constexpr int mark = 2;\n");
  write("sweep.json", R"({"source": "w.cpp", "include": "v1", "old": "v", "new": {"include": "v2/below"}})");
  EXPECT_EQ(marks({}), "1 2");
  write("sweep.json", R"({"source": "w.cpp", "include": "v1", "old": "v", "new": {"include": "v2"}})");
  EXPECT_THAT(expect(2, {"gate", "sweep.json"}).err, HasSubstr("no header was read from"));
}

TEST_F(compiling, shows_the_compilers_words_and_keeps_an_earlier_result) {
  write("r.json", "earlier");
  write("w.cpp", workload("", "no_such_name"));
  write("sweep.json", R"({"source": "w.cpp"})");
  EXPECT_THAT(expect(4, {"run", "sweep.json", "-o", "r.json"}).err, HasSubstr("no_such_name"));
  EXPECT_EQ(read("r.json"), "earlier");
  write("w.cpp", "int nothing;\n");
  EXPECT_THAT(expect(4, {"run", "sweep.json"}).err, HasSubstr("registers no workload"));
  write("sweep.json", R"({"source": "absent.cpp"})");
  EXPECT_THAT(expect(2, {"run", "sweep.json"}).err, HasSubstr("absent.cpp does not exist"));
}

TEST_F(compiling, hands_nothing_to_a_shell) {
  const std::string odd = "a b,`touch ran`$(touch ran);'";
  folder /= odd;
  write(odd + "/inc/mark.hpp", "#ifdef __CUDA_ARCH__\n#include \"device_only.hpp\"\n#endif\n");
  write(odd + "/inc/device_only.hpp", "");
  for (const std::string extension : {".cpp", ".cu"}) {
    write(fmt::format("{0}/{0}{1}", odd, extension), workload("#include <mark.hpp>", "TEXT"));
    write(
        "sweep.json",
        fmt::format(
            R"json({{"source": "{0}/{0}{1}", "include": "{0}/inc", "defines": {{"TEXT": "\"$(touch ran),`id`\""}}}})json",
            odd, extension));
    EXPECT_EQ(marks({}), "$(touch ran),`id`");
  }
  write(odd + "/inc/device_only.hpp", "#error seen\n");
  EXPECT_THAT(expect(4, {"run", "sweep.json"}).err, HasSubstr("#error seen"));
  write("w.cu", "");
  write("sweep.json", R"({"source": "w.cu", "flags": ["-Xcompiler", "-O2;touch ran"]})");
  expect(2, {"run", "sweep.json"});
  EXPECT_EQ(call({"find", top, "-name", "ran"}), "");
}

TEST_F(compiling, starts_from_what_init_writes) {
  expect(0, {"init", "mine", "--host"});
  expect(0, {"gate", "mine.json", "-o", "r.json"});
  EXPECT_EQ(load().cases.at(0).id.workload, "mine");
  EXPECT_THAT(expect(2, {"init", "mine"}).err, HasSubstr("already exists"));
  expect(0, {"init", "card"});
  EXPECT_THAT(expect(0, {"run", "card.json", "--dry-run"}).out,
              HasSubstr("card n=1048576: one_each (old), sixteen_each"));
}

TEST_F(compiling, notices_a_changed_response_file_and_shards_of_other_code) {
  write("w.cpp", workload("", "MARK"));
  write("sweep.json", R"({"source": "w.cpp", "flags": "@options", "cases": [{}, {"cache": "warm"}]})");
  write("options", "-DMARK=1");
  EXPECT_EQ(marks({"--shard", "1/2"}), "1");
  fs::copy(top / "r.json", folder / "first.json");
  write("options", "-DMARK=2");
  EXPECT_EQ(marks({"--shard", "2/2"}), "2");
  EXPECT_THAT(expect(2, {"merge", "first.json", top / "r.json", "-o", "all.json"}).err, HasSubstr("other code"));

  write("other.json", R"({"source": "w.cpp", "defines": {"MARK": 3}})");
  EXPECT_THAT(expect(2, {"run", "sweep.json", "other.json"}).err, HasSubstr("an earlier sweep has other code"));
  expect(2, {"run", "sweep.json", "-o", "w.cpp"});
  expect(2, {"merge", "first.json", "-o", "other.json"});
}

TEST_F(compiling, notices_a_changed_file_that_the_assembler_embeds) {
  write("w.cpp",
        workload(R"(asm(".pushsection .rodata\n.globl digit\n.hidden digit\ndigit: .incbin \"digit\"\n.popsection");
extern "C" const char digit;)",
                 "digit - '0'"));
  write("digit", "1");
  write("sweep.json", R"({"source": "w.cpp", "defines": {"N": 1}})");
  commit();
  EXPECT_EQ(marks(), "1 1");
  write("digit", "2");
  EXPECT_EQ(marks(), "1 2");
  EXPECT_THAT(last.err, Not(HasSubstr("compiling w.cpp (")));
  EXPECT_EQ(checked().differences.at(0).files, strings{"digit"});

  write("sweep.json", R"({"source": "w.cpp", "flags": ["-flto", "-O0"]})");  // the assembler then lists nothing
  EXPECT_EQ(marks({}), "2");
  write("digit", "3");
  EXPECT_EQ(marks({}), "3");
}

TEST_F(compiling, lets_a_sides_flag_prevail) {
  write("w.cpp", workload("", "int(char(255))"));
  write("sweep.json",
        R"({"source": "w.cpp", "flags": "-funsigned-char", "old": "v", "new": {"flags": "-fsigned-char"}})");
  EXPECT_EQ(marks({}), "255 -1");
}

TEST_F(compiling, builds_again_where_native_means_another_processor) {
  write("cc", "#!/bin/sh\ncase $* in *-###*) echo $CHIP >&2;; *) exec c++ -DCHIP=$CHIP \"$@\";; esac\n");
  fs::permissions(folder / "cc", fs::perms::owner_all);
  write("w.cpp", workload("", "CHIP"));
  write("sweep.json", R"({"source": "w.cpp", "flags": "-mtune=native"})");
  variables.push_back("CXX=" + (folder / "cc").string());
  for (const std::string chip : {"1", "2"}) {
    variables.push_back("CHIP=" + chip);
    EXPECT_EQ(marks({}), chip);
  }
}

}  // namespace
}  // namespace kduel
