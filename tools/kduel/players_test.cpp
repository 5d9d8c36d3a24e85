// Each side has a process of its own: its libraries, its files and its settings reach no other.
#include "testing/repository.hpp"

#include <kduel/base/parallel.hpp>

namespace kduel {
namespace {

using players = repository;

TEST_F(players, keep_a_rounding_mode_from_each_other_and_from_the_reference) {
  sweep_of("rounding", R"("old": "downwards", "new": "nearest", "cases": [{}, {"cache": "warm"}])");
  expect(3, {"run", "sweep.json", "--check-only", "-o", "r.json"});
  for (const auto& one : load().cases) {
    EXPECT_EQ(one.sides[0].status, side_status::wrong);
    EXPECT_EQ(one.sides[1].status, side_status::ok);
  }
}

TEST_F(players, see_the_buffers_at_one_address) {
  sweep_of("pointers", R"("budget": 0.02)");
  expect(0, {"run", "sweep.json"});
}

TEST_F(players, let_each_library_open_its_own_sibling) {
  write("inner.c", "int inner(void) { return MARK; }\n");
  write("outer.c",
        "#include <dlfcn.h>\n"
        "int outer(void) { return ((int (*)(void))dlsym(dlopen(\"libinner.so\", RTLD_NOW), \"inner\"))(); }\n");
  for (const std::string mark : {"1", "2"}) {
    const std::string place = "build " + mark;
    fs::create_directory(folder / place);
    call({"cc", "-shared", "-fPIC", "-DMARK=" + mark, "inner.c", "-o", place + "/libinner.so"});
    call({"cc", "-shared", "-fPIC", "outer.c", "-Wl,-rpath,$ORIGIN,-soname,libouter.so", "-o", place + "/libouter.so"});
  }
  write("w.cpp", workload("extern \"C\" int outer();", "outer()"));
  write("sweep.json",
        R"({"source": "w.cpp", "old": {"link": "build 1/libouter.so"}, "new": {"link": "build 2/libouter.so"}})");
  EXPECT_EQ(marks({}), "1 2");

  variables.emplace_back("KDUEL_ONE_PLAYER=1");
  EXPECT_THAT(expect(4, {"gate", "sweep.json"}).err, HasSubstr("cannot have its own libouter.so"));
}

TEST_F(players, start_in_their_own_revision_and_still_find_ignored_data) {
  const std::string reads =
      "#include <fstream>\nstatic int in(const char* name) { int n = 0; std::ifstream(name) >> n; return n; }";
  write("bench/w.cpp", workload(reads, R"(in("tracked.txt") + in("../data/ignored.txt"))"));
  write("bench/sweep.json", R"({"source": "w.cpp"})");
  write("bench/tracked.txt", "1");
  write(".gitignore", "/data/\n");
  commit();
  write("bench/tracked.txt", "2");
  write("data/ignored.txt", "10");
  folder /= "bench";
  EXPECT_EQ(marks(), "11 12");

  variables.emplace_back("KDUEL_ONE_PLAYER=1");
  EXPECT_EQ(marks(), "11 12");
  EXPECT_TRUE(checked().cases.at(0).shared_player);
}

TEST_F(players, are_few_at_a_time_however_many_sides_there_are) {
  strings sides;
  for (int i = 0; i < 50; ++i) { sides.push_back(fmt::format(R"({{"variant": "fast", "label": "side {}"}})", i)); }
  sweep_of("faults",
           fmt::format(R"("old": "right", "new": [{}], "axes": {{"has_reference": false}})", join(sides, ",")));
  // Each player takes one of the supervisor's descriptors.
  const auto ran =
      run_process({{"prlimit", "--nofile=44", program, "run", "sweep.json", "-o", "r.json"}, folder, variables});
  ASSERT_TRUE(ran.succeeded()) << ran.err;
  const auto one = load().cases.at(0);
  EXPECT_EQ(std::ranges::count_if(one.sides, [](const auto& side) { return side.paired.has_value(); }), 50);
  EXPECT_GE(one.sides.front().samples_s.size(), 50 * 3U);
}

TEST_F(players, share_one_core_unless_a_side_has_threads) {
  if (usable_cores() == 1) { GTEST_SKIP() << "one core"; }
  sweep_of("faults", R"("old": "fast", "new": "notes_its_cores", "budget": 0.05)");
  EXPECT_THAT(expect(0, {"run", "sweep.json"}).err, HasSubstr("cores: 1\n"));
  sweep_of("faults", R"("old": "slow", "new": "notes_its_cores_in_a_thread", "budget": 0.05)");
  EXPECT_THAT(expect(0, {"run", "sweep.json"}).err, Not(HasSubstr("cores: 1\n")));
}

TEST_F(players, name_a_module_of_the_earlier_interface) {
  write("early.c", "void* kduel_module_v1(void) { return 0; }\n");
  call({"cc", "-shared", "-fPIC", "early.c", "-o", "early.so"});
  write("sweep.json", R"({"module": "early.so"})");
  EXPECT_THAT(expect(4, {"run", "sweep.json"}).err, HasSubstr("build it again"));
}

}  // namespace
}  // namespace kduel
