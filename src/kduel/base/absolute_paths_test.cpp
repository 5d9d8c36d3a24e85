#include <kduel/base/files.hpp>
#include <kduel/base/mutate.hpp>
#include <kduel/base/text.hpp>

#include <gmock/gmock.h>

namespace kduel {
namespace {

TEST(absolute_paths, are_cut_wherever_they_stand) {
  EXPECT_EQ(without_absolute_paths("/home/ann/a.cu:7: see </usr/include/b.h>;/elsewhere/c.bin"),
            "a.cu:7: see <b.h>;c.bin");
  EXPECT_EQ(without_absolute_paths("-I/opt/x/inc -isystem/opt/y/ --out=/tmp/a/b @/tmp/a/rsp A=/opt/p:/opt/q"),
            "-Iinc -isystemy/ --out=b @rsp A=p:q");
  EXPECT_EQ(without_absolute_paths("file:///home/ann/r.html in /home/ann"), "file://r.html in ~");
}

TEST(absolute_paths, can_have_a_space_in_a_folders_name) {
  const fs::path folder = fs::temp_directory_path() / (unique_id() + " (my work)");
  fs::create_directory(folder);
  EXPECT_EQ(without_absolute_paths("no " + (folder / "a.bin").string() + " and/or b"), "no a.bin and/or b");
  fs::remove(folder);
}

TEST(absolute_paths, are_not_seen_in_other_text) {
  for (const char* text :
       {"9 GB/s", "shard 1/3", "a / b / c", "https://example.org/home/a.html", "/* a */ // b/c", "/api/v1/users",
        "BM_sort<int>/1024/real_time", "f<2>/0.5/1.5", "src/tmp/a.cu", "../usr/a.h"}) {
    EXPECT_EQ(without_absolute_paths(text), text);
  }
}

TEST(absolute_paths, stay_apart_in_names) {
  EXPECT_THAT(portable_name("/home/ann/old/x.bin"), testing::MatchesRegex("x.bin#[0-9a-f]{6}"));
  EXPECT_NE(portable_name("/home/ann/old/x.bin"), portable_name("/home/ann/new/x.bin"));
}

TEST(absolute_paths, never_survive_whatever_comes_before_them) {
  for (int round = 0; round < 1000; ++round) {
    const std::string before = mutated("-I/usr/a 'b/c' (/x/y.h) 1/2", "/ -.:'@a", rng(1, round));
    const std::string cut = without_absolute_paths(before + " /home/ann/secret/a.bin");
    ASSERT_TRUE(cut.ends_with(" a.bin")) << before;
    ASSERT_LE(cut.size(), before.size() + 6) << before;
  }
}

}  // namespace
}  // namespace kduel
