#include <kduel/explain/counters.hpp>

#include <kduel/base/mutate.hpp>
#include <kduel/explain/recorded.hpp>

#include <gmock/gmock.h>

#include <cmath>

namespace kduel::explain {
namespace {
using testing::HasSubstr;

TEST(ncu_table, gives_each_launch_with_every_counter_that_kduel_asks_for) {
  const std::string table = read_file(recorded("planted.csv"));
  for (const auto& name : split(metric_names(), ',')) { EXPECT_THAT(table, HasSubstr('"' + name + '"')); }
  const auto launches = parse_counters("==WARNING== a \"remark, of ncu's\n" + table);
  ASSERT_EQ(launches.size(), 48U);
  EXPECT_EQ(launches[1].name, "(anonymous namespace)::scramble(unsigned int*)");
  EXPECT_EQ(launches[1].number, 1);
  EXPECT_EQ(launches[0].block, (extent{32, 8, 1}));
  EXPECT_EQ(launches[0].load_sectors, 8192 * 8192 * 4 / 32);
}

TEST(ncu_table, may_group_its_digits_and_lack_a_counter) {
  const auto launches = parse_counters("Kernel Name,dram__bytes.sum,lts__t_sectors.sum\n,byte,\nf,\"1,234,567\",n/a\n");
  ASSERT_EQ(launches.size(), 1U);
  EXPECT_EQ(launches[0].name, "f");
  EXPECT_EQ(launches[0].memory_bytes, 1'234'567);
  EXPECT_TRUE(std::isnan(launches[0].l2_sectors) && std::isnan(launches[0].cycles));
}

TEST(ncu_table, gives_only_counters_that_are_unknown_or_make_sense_however_it_is_damaged) {
  const std::string table = read_file(recorded("groupby_hot.csv"));
  const std::string code = read_file(recorded("spills_code.csv")).substr(0, 2000);
  std::size_t launches = 0;
  for (int round = 0; round < 200; ++round) {
    for (const auto& one : parse_counters(mutated(table, "\",\n=0e-9", rng(7, round)))) {
      ++launches;
      for (const double counted : {one.cycles, one.memory_bytes, one.bank_conflicts(), one.local_sectors()}) {
        ASSERT_FALSE(counted < 0 || std::isinf(counted)) << round;
      }
    }
    ASSERT_LT(parse_machine_code(mutated(code, "\",\n@ ", rng(8, round))).instructions, 50) << round;
  }
  EXPECT_GT(launches, 100U);
}

TEST(ncu_table, gives_the_facts_of_machine_code_once) {
  const kernel_facts code = parse_machine_code(read_file(recorded("spills_code.csv")));
  EXPECT_EQ(code.opcodes.at("STL"), 22) << "ptxas says 88 bytes";
  EXPECT_GT(code.instructions, 200);
}

}  // namespace
}  // namespace kduel::explain
