// What a built module says of itself: its code digest, whether a workload stood in, and what no revision covers.
#include "testing/cached_repository.hpp"

#include <kduel/compile/modules.hpp>

namespace kduel {
namespace {

class modules : public cached_repository {
 protected:
  /// Each is the build keys of a side.
  [[nodiscard]] std::vector<built_module> built(const strings& sides) const {
    const cache_folder cache;
    std::vector<located_build> located;
    for (const auto& keys : sides) { located.push_back(locate_keys(keys, cache)); }
    return build_modules(located, "sm_90", cache);
  }

  /// A letter for each side, which is the same for sides with the same code.
  [[nodiscard]] std::string likeness(const strings& sides) const {
    strings seen;
    std::string letters;
    for (const auto& module : built(sides)) {
      if (!contains(seen, module.code_digest)) { seen.push_back(module.code_digest); }
      const auto place = std::ranges::find(seen, module.code_digest) - seen.begin();
      letters += module.code_digest.empty() ? '?' : static_cast<char>('a' + place);
    }
    return letters;
  }

  /// Two copies of `code` that differ in all that should not count, and a third for each of `macros`.
  [[nodiscard]] strings copies(const std::string& code, const std::string& extension, const strings& macros,
                               const std::string& flags = "") const {
    write("a" + extension, code);
    write("some/other/longer_name" + extension, "// A comment.\n#define UNUSED 1\n" + code);
    const auto side = [&](const char* name, const std::string& macro) {
      return fmt::format(R"("source": "{}{}", "flags": [{}], "defines": {{"{}": 1}})", name, extension, flags, macro);
    };
    strings sides{side("a", "IDLE"), side("some/other/longer_name", "SPARE")};
    for (const auto& macro : macros) { sides.push_back(side("a", macro)); }
    return sides;
  }
};

TEST_F(modules, have_one_digest_for_one_host_code) {
  const std::string code = R"(extern "C" { double sin(double); double tgamma(double); int puts(const char*); }
#ifdef CALL
#define sin tgamma
#endif
#ifdef TEXT
#define WORD "two"
#else
#define WORD "one"
#endif
#ifndef NUMBER
#define NUMBER 0
#endif
static const int table[] = {5, 3, 8, NUMBER};
[[gnu::visibility("default")]] double f(int i) { puts(__builtin_strrchr(__FILE__, '/')); puts(WORD); return sin(table[i]); }
)";
  const strings sides = copies(code, ".cpp", {"CALL", "TEXT", "NUMBER"}, R"("-g")");
  EXPECT_EQ(likeness(sides), "aabcd");
  EXPECT_EQ(likeness(sides), "aabcd");  // from the cache
  write("a.cpp", code.substr(0, code.find("puts(__")) + "return sin(i); }");
  EXPECT_EQ(likeness({R"("source": "a.cpp", "flags": "-flto")", R"("source": "a.cpp", "flags": ["-flto", "-DIDLE"])",
                      R"("source": "a.cpp", "flags": ["-flto", "-DCALL"])"}),
            "aab");
}

TEST_F(modules, have_one_digest_for_one_device_code) {
  const std::string code = R"(#ifndef FACTOR
#define FACTOR 3
#endif
#ifndef START
#define START 2
#endif
namespace {
__constant__ float start = START;
__global__ void scale(float* p) { if (!p) printf("%s", __FILE__); *p = *p * FACTOR + start; }
}
void launch(float* p) { scale<<<1, 1>>>(p); }
)";
  const std::string with_printf = "extern \"C\" __device__ int printf(const char*, ...);\n" + code;
  EXPECT_EQ(likeness(copies(with_printf, ".cu", {"FACTOR", "START"}, R"("-lineinfo")")), "aabc");
  // Without the device link that -dc calls for, these would not link.
  EXPECT_EQ(likeness(copies(with_printf, ".cu", {"FACTOR"}, R"("-dc")")), "aab");
}

TEST_F(modules, count_the_libraries_that_they_link_and_load) {
  for (const std::string mark : {"1", "2"}) {
    write(mark + "/mark.cpp", "int mark() { return " + mark + "; }\n");
    call({"c++", "-fPIC", "-c", mark + "/mark.cpp", "-o", mark + "/mark.o"});
    call({"c++", "-shared", mark + "/mark.o", "-Wl,-soname,libmark.so", "-o", mark + "/libmark.so"});
  }
  fs::copy(folder / "1", folder / "copy");
  write("w.cpp", "int mark();\nint call() { return mark(); }\n");
  for (const std::string key : {R"("source": "w.cpp", "link": "{}/mark.o")",
                                R"("source": "w.cpp", "link": "{}/libmark.so")", R"("module": "{}/libmark.so")"}) {
    const auto in = [&](const char* place) { return fmt::format(fmt::runtime(key), place); };
    EXPECT_EQ(likeness({in("1"), in("copy"), in("2")}), "aab") << key;
  }
}

TEST_F(modules, say_when_the_working_trees_workload_stood_in) {
  write("kept.cpp", "int f() { return 1; }\n");
  commit();
  write("added.cpp", "int f() { return 1; }\n");
  const auto sides = built({R"("source": "kept.cpp", "revision": "main")", R"("source": "added.cpp")",
                            R"("source": "added.cpp", "revision": "main")"});
  EXPECT_FALSE(sides[0].side.stood_in);
  EXPECT_FALSE(sides[1].side.stood_in);
  EXPECT_TRUE(sides[2].side.stood_in);
  EXPECT_EQ(sides[1].code_digest, sides[2].code_digest);
}

TEST_F(modules, name_the_uncommitted_files_of_another_repository) {
  write("../library/inc/used.hpp", "");
  write("../library/inc/unused.hpp", "");
  git({"-C", "../library", "init", "-q"});
  commit("../library");
  write("w.cpp", "#include <used.hpp>\n");
  commit();
  const std::string working = R"("source": "w.cpp", "include": "../library/inc")";
  const std::string revision = working + R"(, "revision": "main")";
  write("../library/inc/unused.hpp", "int changed;\n");
  EXPECT_EQ(built({revision})[0].uncovered, strings{});
  write("../library/inc/used.hpp", "int changed;\n");
  const auto sides = built({revision, working});
  EXPECT_EQ(sides[0].uncovered, strings{"library/inc/used.hpp"});
  EXPECT_EQ(sides[1].uncovered, strings{});
}

}  // namespace
}  // namespace kduel
