// The rules, on kernels other than the planted ones: where each must fire, and where it must not.
#include <kduel/explain/causes.hpp>

#include <kduel/explain/movements.hpp>
#include <kduel/explain/recorded.hpp>

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace kduel::explain {
namespace {
using testing::IsEmpty;

/// pairs.csv has a kernel NAME_old and a slower NAME_new for each name.
const counters& kernel(const std::string& name) {
  static const auto all = recorded_counters("pairs");
  const auto found = std::ranges::find_if(all, [&](const counters& one) { return one.name.starts_with(name + "("); });
  return all.at(found - all.begin());
}

std::string names_of(const std::vector<cause>& causes) {
  strings names;
  for (const auto& one : causes) { names.push_back(one.name); }
  return join(names, "; ");
}

std::string causes_of(const std::string& name) {
  return names_of(likely_causes(kernel(name + "_old"), kernel(name + "_new")));
}

TEST(causes, are_found_in_other_forms_than_the_planted_ones) {
  EXPECT_EQ(causes_of("one_counter"), "contended atomics") << "every thread adds to one float, not every block";
  EXPECT_EQ(causes_of("fewer_counters"), "contended atomics") << "as many atomics, on 32 addresses and not a million";
  EXPECT_EQ(causes_of("returning_atomics"), "contended atomics") << "on 4 addresses, with their results used";
  EXPECT_EQ(causes_of("hot_shared_float"), "contended atomics") << "a retry loop on 2 shared floats and not 256";
  EXPECT_EQ(causes_of("strided"), "uncoalesced loads") << "neighbouring threads read 1 KiB apart";
  EXPECT_EQ(causes_of("chunks"), "uncoalesced loads") << "each thread reads a run of its own";
  EXPECT_EQ(causes_of("local_array"), "spills to local memory") << "an array is indexed at run time";
  EXPECT_EQ(causes_of("uneven_loops"), "idle lanes (divergence)") << "one lane in eight loops, not one warp in eight";
  EXPECT_EQ(causes_of("shared_stride"), "bank conflicts") << "four lanes a bank";
  EXPECT_EQ(causes_of("softmax"), "lost occupancy; more memory traffic")
      << "32 threads a row and not 256, so that the rows at work no longer fit in L2";
  EXPECT_EQ(causes_of("tiny_blocks"), "lost occupancy") << "eight times the blocks, of one warp each";
}

TEST(causes, tell_scattered_loads_from_wide_ones_by_the_machine_code) {
  // PyTorch adds two matrices, and then one to the transpose of another.
  auto all = recorded_counters("pytorch");
  counters& wide = all.at(3);
  counters& scattered = all.at(1);
  EXPECT_EQ(names_of(likely_causes(wide, scattered)), "");
  wide.code.opcodes = {{"LDG.E", 16}, {"LDG.E.128", 4}};
  scattered.code.opcodes = {{"LDG.E", 4}};
  EXPECT_EQ(names_of(likely_causes(wide, scattered)), "uncoalesced loads");

  counters reads_twice = scattered;
  reads_twice.load_sectors = 2 * wide.load_sectors;
  reads_twice.load_requests = reads_twice.load_sectors / 4;
  EXPECT_EQ(names_of(likely_causes(wide, reads_twice)), "");
}

TEST(causes, leave_out_a_change_that_costs_nothing) {
  EXPECT_EQ(causes_of("harmless_occupancy"), "more instructions") << "half the warps, and twice the arithmetic";
}

TEST(causes, are_not_made_up_where_no_rule_knows_the_real_one) {
  for (const char* name : {"sleeps", "fences", "doubles", "scalar_loads"}) { EXPECT_EQ(causes_of(name), "") << name; }
}

TEST(causes, are_not_found_in_a_kernel_that_only_took_longer_nor_in_one_that_was_not_slower) {
  for (const char* file : {"pairs", "planted", "groupby_hot", "groupby_cudf"}) {
    for (const auto& fast : recorded_counters(file)) {
      counters slow = fast;
      for (const auto time :
           {&counters::nanoseconds, &counters::cycles, &counters::active_cycles, &counters::l2_cycles}) {
        slow.*time *= 1.3;
      }
      EXPECT_EQ(names_of(likely_causes(fast, slow)), "") << fast.name;
    }
  }
  EXPECT_EQ(names_of(likely_causes(kernel("strided_new"), kernel("strided_old"))), "");
}

TEST(causes, need_their_counters) {
  counters slow = kernel("shared_stride_new");
  slow.load_conflicts = unknown;
  EXPECT_EQ(names_of(likely_causes(kernel("shared_stride_old"), slow)), "");
  EXPECT_EQ(names_of(likely_causes({}, {})), "");
  EXPECT_THAT(movements_of({}, {}), IsEmpty());
}

TEST(movements, start_with_the_furthest_and_show_what_no_rule_explains) {
  const auto first_of = [](const std::string& name) {
    const movement first = movements_of(kernel(name + "_old"), kernel(name + "_new")).at(0);
    return fmt::format("{}: {} to {}", first.counter, first.old_text, first.new_text);
  };
  EXPECT_EQ(first_of("shared_stride"), "bank conflicts: 204 thousand to 46.0 million");
  EXPECT_EQ(first_of("strided"), "sectors a load: 4.0 to 32.0");
  EXPECT_EQ(first_of("doubles"), "float64 instructions executed: 0 to 8.39 million");
  EXPECT_THAT(movements_of(kernel("sleeps_old"), kernel("sleeps_new")),
              testing::Contains(testing::Field(&movement::counter, "cycles an instruction waits for a sleep")));
}

TEST(movements, are_none_between_two_profiles_of_one_kernel) {
  const auto all = recorded_counters("planted");
  int pairs = 0;
  for (const auto& one : all) {
    if (one.name != all.at(1).name) { continue; }
    ++pairs;
    EXPECT_THAT(movements_of(all[1], one), IsEmpty()) << one.number;
    EXPECT_EQ(names_of(likely_causes(all[1], one)), "") << one.number;
  }
  EXPECT_GT(pairs, 10);
}

}  // namespace
}  // namespace kduel::explain
