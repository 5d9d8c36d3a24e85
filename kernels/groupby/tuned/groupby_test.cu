// The header on its own, as another program would use it. docs/groupby.md quotes the first test.
#include "groupby.cuh"

#include "../../common/gpu_test.cuh"

namespace {

using kduel::kernels::device_array;
using tuned_groupby::u32;
using tuned_groupby::u8;

class tuned_header : public kduel::kernels::gpu_test {};

TEST_F(tuned_header, sums_by_a_key_type_of_the_callers_choice) {
  const device_array<short> key({-7, 3, -7, -7, 3});
  const device_array<double> value({1, 20, 2, 4, 40});
  const device_array<short> group_key(5);
  const device_array<double> group_sum(5);
  const device_array<u32> group_size(5);
  const device_array<u32> group_count(1);

  using sum = tuned_groupby::sum<double>;
  tuned_groupby::tuning tuned;
  kduel::check(tuned_groupby::tuning_for_device(tuned));
  const tuned_groupby::key_columns<short> keys{.parts = {key.data()},
                                               .rows = 5,
                                               .group_parts = {group_key.data()},
                                               .group_sizes = group_size.data(),
                                               .group_count = group_count.data()};
  const tuned_groupby::value_column<sum> columns[] = {{.values = value.data(), .results = group_sum.data()}};
  const device_array<u8> scratch(tuned_groupby::scratch_bytes<sum>(tuned, keys, 1));
  kduel::check(tuned_groupby::groupby(tuned, keys, sum{}, columns, scratch.data()));

  ASSERT_EQ(group_count.to_host()[0], 2U);
  const int three = group_key.to_host()[0] == 3 ? 0 : 1;
  EXPECT_EQ(group_key.to_host()[three], 3);
  EXPECT_EQ(group_sum.to_host()[three], 60);
  EXPECT_EQ(group_key.to_host()[1 - three], -7);
  EXPECT_EQ(group_sum.to_host()[1 - three], 7);
  EXPECT_EQ(group_size.to_host()[1 - three], 3U);
}

TEST(tuned_header_arguments, are_rejected_before_any_launch) {
  const auto status = [](const tuned_groupby::tuning& tuned, const short* key, u32 rows) {
    const tuned_groupby::key_columns<short> keys{.parts = {key}, .rows = rows};
    return tuned_groupby::groupby(tuned, keys, tuned_groupby::sum<double>{}, {}, nullptr);
  };
  const tuned_groupby::tuning usable{.multiprocessors = 1, .shared_bytes = tuned_groupby::least_shared_bytes};
  alignas(16) const short key[2] = {};
  EXPECT_EQ(status({}, key, 1), cudaErrorInvalidValue);
  EXPECT_EQ(status(usable, key, 1U << 31U), cudaErrorInvalidValue);
  EXPECT_EQ(status(usable, key + 1, 1), cudaErrorMisalignedAddress);
}

}  // namespace
