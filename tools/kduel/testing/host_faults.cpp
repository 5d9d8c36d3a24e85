// Host variants that go wrong, or take a set time, on purpose. For the end-to-end tests.
#include <kduel/workload.hpp>

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace {

void spin(double microseconds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double, std::micro>(microseconds);
  while (std::chrono::steady_clock::now() < end) {}
}

void faults(kduel::problem& p, int n, bool has_reference) {
  if (n == 13) { kduel::skip("thirteen is unlucky"); }
  if (n == 14) { kduel::refuse("n may not be 14"); }
  const auto in = p.input<int>("in", n, [](kduel::rng& r) { return r.below(1000); });
  const auto out = p.output<int>("out", n);
  const auto right = [=](kduel::host h) { std::ranges::transform(h[in], h[out].begin(), [](int x) { return x + 1; }); };
  if (has_reference) { p.reference(right); }

  const auto after_right = [&](const char* name, auto action) {
    p.variant(name, [=](kduel::host h) mutable {
      right(h);
      action(h);
    });
  };
  after_right("right", [](kduel::host) { spin(200); });
  after_right("fast", [](kduel::host) { spin(20); });
  after_right("slow", [](kduel::host) { spin(600); });
  after_right("has_a_tail", [launches = 0](kduel::host) mutable { spin(++launches % 10 == 0 ? 3000 : 150); });
  after_right("cliff_after_700", [=](kduel::host) { spin(n * (n > 700 ? 1.6 : 0.4)); });
  after_right("set_by_variable", [](kduel::host) { spin(std::strtod(std::getenv("SPIN_US"), nullptr)); });
  after_right("slow_in_first_player", [](kduel::host) {
    static const bool first = ::symlink("first", "first_player_was_here") == 0;
    spin(first ? 600 : 20);
  });
  after_right("stalls_in_first_player", [launches = 0](kduel::host) mutable {
    static const bool first = ::symlink("first", "first_player_was_here") == 0;
    spin(first && ++launches % 40 == 0 ? 20000 : 150);
  });
  after_right("seldom_slow", [launches = 0](kduel::host) mutable { spin(++launches % 140 == 0 ? 30000 : 180); });
  after_right("notes_its_cores", [](kduel::host) {
    cpu_set_t allowed;
    ::sched_getaffinity(0, sizeof allowed, &allowed);
    std::printf("cores: %d\n", CPU_COUNT(&allowed));
  });
  after_right("notes_its_cores_in_a_thread", [](kduel::host) {
    std::thread([] {
      cpu_set_t allowed;
      ::sched_getaffinity(0, sizeof allowed, &allowed);
      std::printf("cores: %d\n", CPU_COUNT(&allowed));
      spin(200);
    }).join();
  });
  after_right("prints", [](kduel::host) { std::puts("chatter"); });

  p.variant("writes_nothing", [](kduel::host) {});
  after_right("off_by_one", [=](kduel::host h) { ++h[out][n / 2]; });
  after_right("overruns", [=](kduel::host h) { h[out].data()[n] = 0; });
  after_right("underruns", [=](kduel::host h) { h[out].data()[-1] = 0; });
  after_right("overruns_scratch", [](kduel::host h) { h.scratch<int>(5)[5] = 0; });
  after_right("trusts_scratch", [=](kduel::host h) { h[out][0] += *h.scratch<int>(1); });
  after_right("changes_input", [=](kduel::host h) { ++const_cast<int&>(h[in][0]); });
  after_right("overruns_when_timed",
              [=, launches = 0](kduel::host h) mutable { h[out].data()[++launches == 9 ? n : 0] = h[out][0]; });
  after_right("changes_input_when_timed",
              [=, launches = 0](kduel::host h) mutable { const_cast<int&>(h[in][0]) += ++launches == 9 ? 1 : 0; });
  after_right("overruns_state", [](kduel::host h) { h.state<int>(5)[5] = 0; });
  after_right("copies_too_much", [=](kduel::host h) { std::copy_n(h[in].data() + n, 4, h[out].data() + n); });
  after_right("writes_far_away", [=](kduel::host h) { h[out].data()[n + 200'000] = 0; });
  after_right("wrong_when_timed", [=, launches = 0](kduel::host h) mutable { h[out][0] += ++launches == 12 ? 1 : 0; });
  after_right("seldom_wrong", [=, launches = 0](kduel::host h) mutable { h[out][0] += ++launches == 450 ? 1 : 0; });
  p.variant("returns_if_done", [=](kduel::host h) {
    if (h[out][0] == h[in][0] + 1) { return; }
    right(h);
    spin(200);
  });
  after_right("remembers", [=, seen = std::map<long, int>()](kduel::host h) mutable {
    spin(seen[std::reduce(h[in].begin(), h[in].end(), 0L)]++ == 0 ? 400 : 1);
  });
  after_right("is_slower_on_other_inputs", [=, first = std::optional<int>()](kduel::host h) mutable {
    first = first.value_or(h[in][0]);
    spin(first == h[in][0] ? 20 : 200);
  });
  after_right("wrong_at_first", [=, launches = 0](kduel::host h) mutable { h[out][0] += ++launches == 1 ? 1 : 0; });
  after_right("replays", [=, kept = std::vector<int>()](kduel::host h) mutable {
    if (kept.empty()) { kept.assign(h[out].begin(), h[out].end()); }
    std::ranges::copy(kept, h[out].begin());
  });

  const auto at_two = [&](const char* name, void (*fault)()) {
    after_right(name, [=](kduel::host) { n == 2 ? fault() : spin(20); });
  };
  at_two("crashes", [] { std::raise(SIGSEGV); });
  at_two("throws", [] { throw std::runtime_error("cannot open /home/someone/data.bin"); });
  at_two("exits", [] { std::exit(0); });
  at_two("hangs", [] { ::sleep(60); });
  at_two("skips", [] { kduel::skip("not for two"); });
}

/// Its answer depends on the rounding mode, which one variant sets and leaves.
void rounding(kduel::problem& p) {
  const auto out = p.output<float>("third", 1);
  const auto divide = [=](kduel::host h) {
    const volatile float three = 3;
    h[out][0] = 1 / three;
  };
  p.reference(divide);
  p.variant("nearest", divide);
  p.variant("downwards", [=](kduel::host h) {
    std::fesetround(FE_DOWNWARD);
    divide(h);
  });
}

/// Inputs hold a pointer to another input.
void pointers(kduel::problem& p) {
  const auto number = p.input<int>("number", 1, [](kduel::rng& r) { return r.below(1000); });
  const auto address = p.input<const int*>("address", 1);
  const auto out = p.output<int>("out", 1);
  p.generate([=](kduel::host_inputs h) { h[address][0] = h[number].data(); });
  p.reference([=](kduel::host h) { h[out][0] = h[number][0]; });
  p.variant("follows", [=](kduel::host h) { h[out][0] = *h[address][0]; });
}

enum class rule { fixed, like_old_side, too_wide };

/// A variant "errs_N" is off by N thousandths. Any position of the largest value is a right `peak`.
void inexact(kduel::problem& p, rule chosen) {
  constexpr int n = 64;
  const auto in = p.input<float>("in", n, [](kduel::rng& r) { return 1 + r.below(4) + (r.shared() % 1000) / 1e3; });
  const auto out = p.output<float>("out", n);
  chosen == rule::like_old_side ? out.within(kduel::like_old_side)
                                : out.within({.absolute = chosen == rule::fixed ? 0.004 : 100});
  const auto peak = p.output<int>("peak", 1);
  peak.accept([=](kduel::host h, std::span<const int> right) { return h[in][h[peak][0] % n] == h[in][right[0]]; });
  p.flops(n);
  const auto with = [=](float error, bool last_peak, bool misses = false) {
    return [=](kduel::host h) {
      for (int i = 0; i < n; ++i) { h[out][i] = h[in][i] + error; }
      const auto [least, last] = std::ranges::minmax_element(h[in]);
      h[peak][0] = (misses ? least : (last_peak ? last : std::ranges::max_element(h[in]))) - h[in].begin();
    };
  };
  p.reference(with(0, false));
  p.variant("errs_2", with(0.002F, false));
  p.variant("errs_3", with(0.003F, true));
  p.variant("errs_5", with(0.005F, false));
  p.variant("misses_the_peak", with(0, false, true));
}

enum class flaw { none, swapped_rows, too_long, imprecise, not_a_number };

/// Everything else that the header offers: the positive values, in any order, each with its half.
template <class T>
void features_for(kduel::problem& p, int n, flaw flawed, const std::string& word) {
  const auto values = p.input<T>("values", n);
  const auto bumped = p.in_place<int>("bumped", 3, [](kduel::rng& r) { return r.below(9); });
  const auto count = p.output<std::int64_t>("count", 1);
  const auto kept = p.output<T>("kept", n).length_from(count).any_order();
  const auto halves = p.output<double>("halves", n).rows_of(kept).within({.relative = 1e-6});
  p.generate([=](kduel::host_inputs h) {
    for (int i = 0; i < n; ++i) { h[values][i] = static_cast<T>(kduel::rng(h.seed(), i).below(2000000) - 1000000); }
  });
  p.reference([=](kduel::host h) {
    for (int& element : h[bumped]) { ++element; }
    for (const T value : h[values]) {
      if (value <= 0) { continue; }
      h[kept][h[count][0]] = value;
      h[halves][h[count][0]++] = value / 2.0;
    }
  });

  const auto returned = std::make_shared<std::vector<T>>();
  p.variant("backwards",
            [=](kduel::host h) {
              const int step = *h.state<int>(1);
              for (int& element : h[bumped]) { element += step; }
              std::copy_if(h[values].rbegin(), h[values].rend(), std::back_inserter(*returned),
                           [](T x) { return x > 0; });
              h.note("word", word);
            })
      .setup([](kduel::host h) { *h.state<int>(1) = 1; })
      .before_each([=](kduel::host) { returned->clear(); })
      .collect([=](kduel::host h) {
        h[count][0] = flawed == flaw::too_long ? n + 1 : std::ssize(*returned);
        std::ranges::copy(*returned, h[kept].begin());
        const double error = flawed == flaw::imprecise ? 1e-5 : 1e-8;
        std::ranges::transform(*returned, h[halves].begin(), [=](T x) { return x / 2.0 * (1 + error); });
        if (flawed == flaw::swapped_rows) { std::swap(h[halves][0], h[halves][1]); }
        if (flawed == flaw::not_a_number) { h[halves][0] = std::numeric_limits<double>::quiet_NaN(); }
        h.note("first", h[values][0]);
        h.note("bytes", sizeof(T));
      });
}

void features(kduel::problem& p, kduel::one_of<int, double> type, std::optional<int> n, flaw flawed,
              const std::string& word) {
  type.visit([&]<class T>() { features_for<T>(p, n.value_or(50), flawed, word); });
}

const kduel::workload first{"faults", faults, kduel::axis{"n", {100}}.at_least(1),
                            kduel::axis{"has_reference", {true}}};
const kduel::workload third{"rounding", rounding};
const kduel::workload fourth{"pointers", pointers};
const kduel::workload fifth{"inexact", inexact,
                            kduel::axis{"rule", {"fixed"}}.of({"fixed", "like_old_side", "too_wide"})};
const kduel::workload second{
    "features",
    features,
    kduel::axis{"type", {"i32"}},
    kduel::axis{"n", {"auto"}},
    kduel::axis{"flaw", {"none"}}.of({"none", "swapped_rows", "too_long", "imprecise", "not_a_number"}),
    kduel::axis{"word", {"plain"}}};

}  // namespace
