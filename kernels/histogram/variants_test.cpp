#include "inputs.hpp"
#include "testing/device_case.hpp"
#include "tuned/plan.hpp"

#include <algorithm>
#include <set>

namespace kduel::kernels::histogram {
namespace {

using histogram_variants = gpu_test;
using tuned_histogram::tuning;

constexpr std::size_t default_budget = 32768;
constexpr tuning small_device{.most_shared_bytes = 16384, .most_slices = 1, .least_partitioned = 0};
constexpr tuning always_compact{.least_compact = 0};

counting tuned_with(const tuning& tune) {
  return [=](const task& job, scratch_space& scratch) { run_tuned(job, scratch, tune); };
}

counting private_with(std::size_t budget) {
  return [=](const task& job, scratch_space& scratch) { run_private_counters(job, scratch, budget); };
}

void expect_from_all(const device_case& data, const counts& expected) {
  EXPECT_EQ(data.count(run_reference), expected) << "the reference on the device";
  EXPECT_EQ(data.count(private_with(0)), expected) << "global_private";
  EXPECT_EQ(data.count(private_with(default_budget)), expected) << "shared_dynamic";
  EXPECT_EQ(data.count(tuned_with({})), expected) << "tuned";
  EXPECT_EQ(data.count(tuned_with(always_compact)), expected) << "tuned, with a compact table";
  EXPECT_EQ(data.count(tuned_with(small_device)), expected) << "tuned, with little shared memory";
}

// Repeating the samples takes them through the vector loops as well as the loose ends.
TEST_F(histogram_variants, get_the_hard_cases_right) {
  for (const example& given : hard_cases()) {
    for (const std::size_t repeats : {0, 1, 7001}) {
      SCOPED_TRACE(given.name + " x " + std::to_string(repeats));
      device_case data(given, repeats);
      expect_from_all(data, given.stated(repeats));
      data.job.counter_bits = 64;
      expect_from_all(data, given.stated(repeats));
    }
  }
}

TEST_F(histogram_variants, count_past_32_bits_in_one_bin) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  if (free < 5 * long_run) { GTEST_SKIP() << "needs 22 GB of GPU memory"; }
  for (const auto& [type, bins] : {std::pair{"u8", 256}, std::pair{"i16", 4096}}) {
    const device_case data(
        {.type = type_named(type), .pixels = long_run, .bins = bins, .upper = 1.0L * bins, .counter_bits = 64}, false);
    check(cudaMemset(data.samples(), 0, long_run * data.sample_bytes()));
    counts expected(bins);
    expected[0] = long_run;
    expect_from_all(data, expected);
  }
}

/// Samples at every level and at the values on either side of it.
example around_levels(const char* type, numbers levels) {
  std::ranges::sort(levels);
  example given{.name = type, .type = type, .levels = levels};
  type_named(type).visit([&]<class Sample>() {
    for (const Sample level : converted<Sample>(levels)) {
      if constexpr (std::is_integral_v<Sample>) {
        given.samples.insert(given.samples.end(), {level - 1.0L, level + 0.0L, level + 1.0L});
      } else {
        given.samples.insert(given.samples.end(), {std::nextafter(level, Sample{-INFINITY}), level,
                                                   std::nextafter(level, Sample{INFINITY})});
      }
    }
  });
  return given;
}

TEST_F(histogram_variants, tell_samples_from_levels_at_powers_of_two) {
  struct exponents {
    const char* type;
    int least;
    int most;
  };
  for (const auto& [type, least, most] :
       {exponents{"i16", 0, 14}, {"i32", 0, 30}, {"i64", 0, 62}, {"f32", -149, 126}, {"f64", -1074, 1023}}) {
    numbers levels{0};
    for (int exponent = least; exponent <= most; ++exponent) {
      levels.insert(levels.end(), {std::ldexp(1.0L, exponent), std::ldexp(-1.0L, exponent)});
    }
    SCOPED_TRACE(type);
    const example given = around_levels(type, levels);
    expect_from_all(device_case(given, 1), given.by_reference());
  }
}

TEST_F(histogram_variants, tell_samples_from_random_levels) {
  for (const char* type : {"i32", "i64", "f32", "f64"}) {
    for (const int count : {50, 3000, 9000, 45000}) {
      numbers levels;
      for (int i = 0; i < count; ++i) {
        levels.push_back((rng(3, i).uniform() - 0.3) * (type == std::string("i64") ? 1e18 : 2e9));
      }
      SCOPED_TRACE(type);
      const example given = around_levels(type, levels);
      expect_from_all(device_case(given, 1), given.by_reference());
    }
  }
}

TEST_F(histogram_variants, tuned_stays_in_bounds_with_levels_out_of_order) {
  example given{.type = "i32", .levels = {0}};
  for (int i = 0; i < 20'000; ++i) {
    given.samples.push_back(rng(4, i).below(1'000'000));
    given.levels.push_back(rng(5, i).below(3'000'000) - 1'000'000);
  }
  for (const tuning& tune : {tuning{}, always_compact, small_device}) {
    const counts found = device_case(given, 1).count(tuned_with(tune));
    EXPECT_LE(std::ranges::max(found), given.samples.size());
  }
}

TEST_F(histogram_variants, shared_dynamic_steps_at_257_bins_and_at_its_budget) {
  const auto path = [](const char* type, int bins, int counter_bits, int channels = 1) {
    scratch_space scratch;
    const task job{
        .type = type_named(type), .pixels = 1, .channels = channels, .bins = bins, .counter_bits = counter_bits};
    const std::string name = run_private_counters(job, scratch, default_budget);
    EXPECT_EQ(scratch.bytes != 0, name == "global");
    return name;
  };
  EXPECT_EQ(path("i32", 256, 32), "static shared");
  EXPECT_EQ(path("i32", 257, 32), "dynamic shared");
  EXPECT_EQ(path("i32", 8192, 32), "dynamic shared");
  EXPECT_EQ(path("i32", 8193, 32), "global");
  EXPECT_EQ(path("i32", 4096, 64), "dynamic shared");
  EXPECT_EQ(path("i32", 4097, 64), "global");
  EXPECT_EQ(path("u8", 257, 32), "global");
  EXPECT_EQ(path("i32", 257, 32, 2), "global");
}

TEST_F(histogram_variants, global_private_skips_where_its_histograms_outgrow_the_card) {
  scratch_space scratch;
  const task job{.type = type_named("i32"), .pixels = 1U << 28U, .bins = 1 << 28, .counter_bits = 64};
  EXPECT_THROW(run_private_counters(job, scratch, 0), skipped);
}

std::uint64_t up_to_bits(rng& random, int least, int most) {
  return 1 + random.below(std::uint64_t{1} << (least + random.below(most - least + 1)));
}

task random_task(rng& random, sample_types type) {
  const int channels = 1 + random.below(4);
  task job{.type = type,
           .pixels = up_to_bits(random, random.chance(0.2) ? 0 : 15, 18) - 1,
           .channels = channels,
           .active_channels = 1 + random.below(channels),
           .bins = static_cast<int>(up_to_bits(random, random.chance(0.5) ? 0 : 12, 17)),
           .counter_bits = random.chance(0.5) ? 32 : 64};
  type.visit([&]<class Sample>() {
    constexpr int bits = std::min(std::numeric_limits<Sample>::digits, 62);
    job.upper = up_to_bits(random, 0, bits) - std::is_same_v<Sample, int>;
    job.lower = std::is_signed_v<Sample> ? -1.0L * up_to_bits(random, 0, bits) : 0;
  });
  return job;
}

class histogram_random : public gpu_test, public ::testing::WithParamInterface<const char*> {};

TEST_P(histogram_random, variants_match_the_reference_on_every_path) {
  const sample_types type = type_named(GetParam());
  std::set<std::pair<std::string, bool>> paths;
  bool bytes = false;
  for (int round = 0; round < 80; ++round) {
    SCOPED_TRACE(round);
    rng random(type.index, round);
    const bool range = round % 2 == 0;
    const device_case data(random_task(random, type), range, random.below(16));
    bytes = data.sample_bytes() == 1;
    generate_samples(data.job, data.samples(), static_cast<distribution>(random.below(distribution_names.size())),
                     0.1 * random.below(2), round);
    if (range) { generate_levels(data.job, data.levels(), static_cast<spacing>(random.below(3)), round); }
    const counts expected = data.count(run_reference);

    const tuning tune{.most_shared_bytes = 16384U << random.below(5),
                      .most_slices = random.chance(0.5) ? 1U : 4U,
                      .least_compact = round % 4 == 0 ? 0U : ~0U,
                      .least_partitioned = random.chance(0.6) ? 0U : ~0U,
                      .least_ticketed_vectors = random.chance(0.5) ? 0U : ~0U,
                      .most_batch_samples = random.chance(0.3) ? 100'001U : ~0U};
    const auto tuned = [&](const task& job, scratch_space& scratch) {
      paths.emplace(run_tuned(job, scratch, tune), range);
    };
    ASSERT_EQ(data.count(tuned), expected);
    ASSERT_EQ(data.count(private_with(default_budget * random.below(2))), expected);
  }
  EXPECT_EQ(paths.size(), bytes ? 2U : 8U) << "shared, sliced, partitioned and direct, in both modes";
}

INSTANTIATE_TEST_SUITE_P(types, histogram_random, ::testing::Values("i8", "u8", "i16", "i32", "i64", "f32", "f64"),
                         [](const auto& type) { return type.param; });

// All samples lie in 100 bins at first, so that a block's counts fall on both sides of what may be packed.
TEST_F(histogram_variants, tuned_packs_its_flush_without_carrying) {
  for (const int channels : {1, 3}) {
    const int bins = 50'001 / channels;
    const device_case data({.type = type_named("i32"),
                            .pixels = 14'000'000,
                            .channels = channels,
                            .active_channels = channels,
                            .bins = bins,
                            .upper = 1.0L * bins,
                            .counter_bits = 64},
                           false, 1);
    for (const int filled : {100, bins + 10}) {
      task narrowed = data.job;
      narrowed.upper = filled;
      generate_samples(narrowed, data.samples(), distribution::uniform, 0, 1);
      const auto in_two_batches =
          tuned_with({.least_ticketed_vectors = 0, .most_batch_samples = 7'000'000U * channels});
      EXPECT_TRUE(data.count(in_two_batches) == data.count(run_reference)) << channels << " channels, " << filled;
    }
  }
}

// Sizes at which the default tuning replicates its counters, or takes many parts, batches and rounds of segments.
TEST_F(histogram_variants, tuned_matches_the_reference_on_long_inputs) {
  for (const auto& [type, bins] : {std::pair{"u8", 100}, {"i16", 100}, {"i32", 1 << 18}, {"f32", 1 << 24}}) {
    for (const bool range : {false, true}) {
      SCOPED_TRACE(std::string(type) + (range ? " range" : " even"));
      const int channels = bins == 100 ? 3 : 1;
      const device_case data({.type = type_named(type),
                              .pixels = 70'000'001,
                              .channels = channels,
                              .active_channels = channels,
                              .bins = bins,
                              .upper = 2.0L * bins},
                             range, 1);
      generate_samples(data.job, data.samples(), distribution::hot, 0.01, 1);
      if (range) { generate_levels(data.job, data.levels(), spacing::jittered, 1); }
      EXPECT_TRUE(data.count(tuned_with({})) == data.count(run_reference));
    }
  }
}

// With one value, each block's counter comes as near as it can to the bits that the compact table keeps in it.
TEST_F(histogram_variants, tuned_counts_beside_the_compact_table_without_carrying_into_it) {
  for (const auto& [type, bins] : {std::pair{"i32", 50'000}, {"i16", 16'000}, {"f32", 70'000}}) {
    const device_case data({.type = type_named(type), .pixels = 300'000'001, .bins = bins, .upper = 2.0L * bins}, true,
                           1);
    generate_levels(data.job, data.levels(), spacing::jittered, 1);
    for (const distribution shape : {distribution::constant, distribution::uniform}) {
      generate_samples(data.job, data.samples(), shape, 0, 1);
      EXPECT_TRUE(data.count(tuned_with({})) == data.count(run_reference)) << type;
    }
  }
}

// One sample in every seventh bin, counted back from the last, so that the answer is known without the reference.
TEST_F(histogram_variants, tuned_and_the_reference_fill_up_to_2_to_the_28_bins) {
  for (const auto& [bins, range] : {std::pair{28'000'000, false}, {28'000'000, true}, {1 << 28, true}}) {
    SCOPED_TRACE(std::to_string(bins) + (range ? " range" : " even"));
    std::vector<int> samples{-1, 3 * bins};
    counts expected(bins);
    for (int bin = bins - 1; bin >= 0; bin -= 7) {
      samples.push_back(3 * bin + bin % 3);
      expected[bin] = 1;
    }
    const device_case data({.type = type_named("i32"), .pixels = samples.size(), .bins = bins, .upper = 3.0L * bins},
                           range);
    check(cudaMemcpy(data.samples(), samples.data(), samples.size() * sizeof(int), cudaMemcpyHostToDevice));
    if (range) { generate_levels(data.job, data.levels(), spacing::even, 1); }
    EXPECT_TRUE(data.count(run_reference) == expected);
    EXPECT_TRUE(data.count(tuned_with({})) == expected);
  }
}

}  // namespace
}  // namespace kduel::kernels::histogram
