// The parts of the workload header that do work of their own. They are tested here, since its folder is installed.
#include <kduel/workload.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <complex>
#include <vector>

namespace kduel {
namespace {

/// Runs the halves of parallel work in the wrong order, which a generator with state would not survive.
class one_buffer final : public abi::context {
 public:
  explicit one_buffer(std::size_t count) : elements(count), first_(elements.data()) { buffers = &first_; }

  void* scratch(std::size_t /*bytes*/) override { throw error("no scratch"); }
  void* state(std::size_t /*bytes*/) override { throw error("no state"); }
  void note(abi::text /*name*/, abi::value /*noted*/) override {}
  void set_used(int /*buffer*/, std::size_t /*count*/) override {}

  void in_parallel(std::size_t count, void (*work)(void*, std::size_t, std::size_t), void* object) noexcept override {
    was_parallel = true;
    work(object, count / 2, count);
    work(object, 0, count / 2);
  }

  template <class Generator>
  one_buffer& fill(Generator generator) {
    detail::element_filler(input_buffer<int>{{nullptr, 0, elements.size()}}, generator)(host_inputs(*this));
    return *this;
  }

  std::vector<int> elements;
  bool was_parallel = false;

 private:
  void* first_;
};

constexpr std::size_t large = detail::least_parallel_count;

TEST(host_generator, without_state_uses_every_core_for_a_large_buffer) {
  const auto generator = [](rng& r) { return r.below(1000); };
  one_buffer buffer(large);
  EXPECT_TRUE(buffer.fill(generator).was_parallel);
  for (std::size_t i = 0; i < large; ++i) { ASSERT_EQ(buffer.elements[i], rng(0, i).below(1000)); }
  EXPECT_FALSE(one_buffer(100).fill(generator).was_parallel);
}

TEST(host_generator, with_state_is_called_in_order) {
  one_buffer buffer(large);
  EXPECT_FALSE(buffer.fill([next = 0](rng&) mutable { return next++; }).was_parallel);
  EXPECT_EQ(buffer.elements.back(), large - 1);

  int counter = 0;
  EXPECT_FALSE(buffer.fill([&](rng&) { return counter++; }).was_parallel);
  EXPECT_EQ(buffer.elements.back() - buffer.elements.front(), large - 1);

  int run = 0;
  EXPECT_FALSE(buffer.fill([&](rng& r) { return run = r.chance(0.1) ? r.below(1000) : run; }).was_parallel);
  int calls = 0;
  EXPECT_FALSE(buffer.fill([&](rng&) { return calls++ / 100'000; }).was_parallel);
}

TEST(host_generator, throws_on_the_calling_thread) {
  const auto generator = [](rng& r) {
    if (r.index() == large - 1) { refuse("the last"); }
    return r.below(9);
  };
  EXPECT_THROW(one_buffer(large).fill(generator), refused);
}

TEST(own_check, is_given_the_right_answer_and_leaves_its_verdict) {
  const output_buffer<int> out{{nullptr, 0, 2}};
  const auto ends_alike = [=](host h, std::span<const int> right) { return h[out].back() == right.back(); };
  detail::own_check<int, host, decltype(ends_alike)> step{ends_alike};
  const int right[] = {1, 7};
  one_buffer buffer(2);
  buffer.right = right;
  buffer.right_count = 2;
  for (const int last : {7, 8}) {
    buffer.elements.back() = last;
    step(host(buffer));
    EXPECT_EQ(buffer.accepted, last == 7);
  }
}

TEST(one_of, names_vector_and_complex_types) {
  abi::axis types;
  detail::parameter<one_of<float, std::complex<float>>>::constrain(types);
  ASSERT_EQ(types.choice_count, 2U);
  EXPECT_STREQ(types.choices[0].string.data, "f32");
  EXPECT_STREQ(types.choices[1].string.data, "complex_f32");
}

TEST(rng, normal_has_the_normal_distribution) {
  constexpr int draws = 200'000;
  for (const double deviations : {-3.0, -1.0, 0.0, 0.5, 2.0}) {
    int below = 0;
    for (int i = 0; i < draws; ++i) { below += rng(5, i).normal(10, 2) < 10 + 2 * deviations ? 1 : 0; }
    const double share = std::erfc(-deviations / std::sqrt(2)) / 2;
    EXPECT_NEAR(below, draws * share, 4 * std::sqrt(draws * share * (1 - share))) << deviations;
  }
}

}  // namespace
}  // namespace kduel
