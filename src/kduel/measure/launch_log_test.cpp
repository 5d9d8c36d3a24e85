#include <kduel/measure/launch_log.hpp>

#include <kduel/workload/rng.hpp>

#include <gmock/gmock.h>

namespace kduel {
namespace {

activity_record ran(std::string_view name, std::uint64_t start_ns, std::uint64_t end_ns, std::int64_t blocks = 1) {
  return {activity_record::kind::work, start_ns, end_ns, name, {.grid = {blocks, 1, 1}}};
}

TEST(launch_log, gives_medians_of_the_usual_launches_in_whichever_order_their_work_started) {
  launch_log log;
  EXPECT_TRUE(log.typical().empty());
  log.add(std::array{ran("warm_up", 0, 900), ran("a", 900, 9000)});
  log.add(std::array{ran("a", 0, 100), ran("b", 150, 450), ran("a", 450, 460)});
  log.add(std::array{ran("b", 0, 320), ran("a", 320, 430), ran("a", 430, 450)});
  log.add(std::array{ran("a", 0, 5000), ran("b", 5050, 5360), ran("a", 5360, 5390)});
  const launched_list typical = log.typical();
  ASSERT_EQ(typical.size(), 3U);
  EXPECT_EQ(typical[1].name, "b");
  EXPECT_DOUBLE_EQ(typical[0].median_s, 110e-9);
  EXPECT_DOUBLE_EQ(typical[1].median_s, 310e-9);
  EXPECT_DOUBLE_EQ(typical[1].idle_s, 50e-9);
  EXPECT_DOUBLE_EQ(typical[2].median_s, 20e-9);
}

TEST(launch_log, folds_a_long_list_by_name) {
  std::vector<activity_record> records(100);
  for (std::uint64_t i = 0; i < 100; ++i) { records[i] = ran(i % 2 == 0 ? "even" : "odd", 100 * i, 100 * i + 10); }
  records[4] = ran("even", 400, 490, 7);
  launch_log log;
  log.add(records);
  const launched_list typical = log.typical();
  ASSERT_EQ(typical.size(), 2U);
  EXPECT_EQ(typical[0].count, 50);
  EXPECT_DOUBLE_EQ(typical[0].median_s, 580e-9);
  EXPECT_EQ(typical[0].grid[0], 7);
}

TEST(launch_log, accounts_for_the_whole_launch_however_its_work_overlaps) {
  for (int round = 0; round < 200; ++round) {
    rng random(3, round);
    std::vector<activity_record> records(1 + random.below(100));
    std::uint64_t start = 0;
    std::uint64_t last_end = 0;
    for (auto& record : records) {
      record = ran(random.chance(0.5) ? "a" : "b", start, start + random.below(1000));
      last_end = std::max(last_end, record.end_ns);
      start += random.below(1000);
    }
    launch_log log;
    log.add(records);
    double total_s = 0;
    for (const auto& work : log.typical()) { total_s += work.median_s + work.idle_s - work.overlap_s; }
    ASSERT_NEAR(total_s * 1e9, static_cast<double>(last_end), 0.01) << round;
  }
}

}  // namespace
}  // namespace kduel
