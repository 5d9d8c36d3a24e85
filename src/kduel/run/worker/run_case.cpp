#include <kduel/run/worker/run_case.hpp>

#include <kduel/measure/sampler.hpp>
#include <kduel/run/worker/bench.hpp>
#include <kduel/stats/order.hpp>

#include <nvtx3/nvToolsExt.h>

#include <cmath>

namespace kduel {

namespace {
/// Tenths of a nanosecond keep every timer's resolution, and keep the result file short.
double rounded(double seconds) { return std::max(std::round(seconds * 1e10), 1.0) / 1e10; }

class case_runner final : private timer {
 public:
  case_runner(const case_order& order, machines available, const gpu::monitor* card, pulse& heart)
      : order_(&order), bench_(order, available, heart), card_(card), result_(order.blank) {}

  case_result run() && {
    bench_.generate(input_set::first);
    if (order_->depth == depth::profiled) {
      profile();
      return std::move(result_);
    }
    result_.oracle = bench_.has_reference() ? oracle::reference : oracle::old_side;
    check_sides(input_set::first);
    if (order_->depth == depth::timed) { time_sides(); }
    if (!live_sides().empty()) {
      bench_.generate(input_set::second);
      check_sides(input_set::second);
    }
    keep_only_right_times();
    return std::move(result_);
  }

 private:
  double time(std::size_t side) override { return bench_.time(side); }
  double step(std::size_t side) override { return bench_.machine_of(side).timer_step(result_.id.timing); }
  double now() override { return seconds_now(); }

  /// Asking costs as much as a short block, so a card that is running freely is asked only now and then.
  bool was_throttled() override {
    if (card_ == nullptr || (!throttled_ && now() < next_reading_)) { return false; }
    const auto reading = card_->read_clock();
    next_reading_ = now() + 0.02;
    if (!reading) { return false; }
    const double mhz = reading->sm_clock_mhz;
    const interval seen = result_.sm_clock_mhz.value_or(interval{mhz, mhz});
    result_.sm_clock_mhz = {std::min(seen.low, mhz), std::max(seen.high, mhz)};
    return throttled_ = reading->throttled;
  }

  [[nodiscard]] bool is_live(std::size_t side) const { return result_.sides[side].status == side_status::ok; }

  [[nodiscard]] std::vector<std::size_t> live_sides() const {
    std::vector<std::size_t> live;
    for (std::size_t side = 0; side < result_.sides.size(); ++side) {
      if (is_live(side)) { live.push_back(side); }
    }
    return live;
  }

  [[nodiscard]] std::optional<std::size_t> old_side_of(std::size_t side) const {
    const side_result* found = result_.find_side(result_.sides[side].against);
    return found != nullptr ? std::optional<std::size_t>(found - result_.sides.data()) : std::nullopt;
  }

  void fail(std::size_t side, const side_fault& fault) {
    result_.sides[side].status = fault.status;
    result_.sides[side].message = fault.message;
  }

  /// Without a reference, a new side answers to its old side, an old side to itself, and any other to the first.
  std::optional<side_fault> check_against_oracle(std::size_t side, std::optional<std::size_t>& consulted) {
    const bool is_old = result_.sides[side].role == side_role::old_side;
    const std::size_t oracle_side = is_old ? side : old_side_of(side).value_or(live_sides().front());
    side_fault unchecked{side_status::error,
                         fmt::format("there is no reference, and {} failed, so it could not be checked",
                                     result_.sides[oracle_side].label)};
    if (!is_live(oracle_side)) { return unchecked; }
    if (std::exchange(consulted, oracle_side) != oracle_side) {
      if (auto fault = bench_.consult(oracle_side)) {
        fail(oracle_side, *fault);
        return oracle_side == side ? *fault : unchecked;
      }
    }
    auto fault = bench_.check(side);
    if (fault && fault->status == side_status::wrong && oracle_side == side) {
      fault->message = "it disagrees with its own last launch: " + fault->message;
    }
    return fault;
  }

  void check_sides(input_set inputs) {
    if (bench_.has_reference()) { bench_.consult_reference(); }
    std::optional<std::size_t> consulted;
    for (const std::size_t side : live_sides()) {
      bench_.set_up(side);
      auto fault = bench_.has_reference() ? bench_.check(side) : check_against_oracle(side, consulted);
      if (fault && inputs == input_set::second && fault->status == side_status::wrong) {
        fault->message = "on inputs from another seed, " + fault->message;
      }
      if (fault) { fail(side, *fault); }
      result_.sides[side].notes = bench_.notes_of(side);
    }
  }

  void time_sides() {
    if (live_sides().empty()) { return; }
    const auto [floor_s, bytes] = bench_.measure_floor(live_sides().back());
    result_.floor_s = rounded(floor_s);
    result_.bytes = bytes;

    const sampling_rules rules{{result_.threshold, order_->comparisons}, order_->budget_s, order_->seed};
    for (const std::size_t side : live_sides()) {
      if (const auto old_side = old_side_of(side); old_side && is_live(*old_side) && is_live(side)) {
        timed({*old_side, side}, [&] { record(*old_side, side, sample_pair(*this, *old_side, side, rules)); });
      }
    }
    for (const std::size_t side : live_sides()) {
      if (result_.sides[side].samples_s.empty()) {
        timed({side}, [&] { add_samples(side, sample_alone(*this, side, rules)); });
      }
    }
  }

  template <class Sample>
  void timed(const std::vector<std::size_t>& sides, Sample sample) {
    for (const std::size_t side : sides) { bench_.start_watching(side); }
    const double start = now();
    sample();
    result_.sampling_s = rounded(result_.sampling_s + now() - start);
    const std::string damage = bench_.damage_since_watching(sides);
    for (const std::size_t side : damage.empty() ? std::vector<std::size_t>{} : sides) {
      fail(side,
           {side_status::wrong, fmt::format("while {} timed, {} {}", sides.size() == 1 ? "it was" : "the pair was",
                                            sides.size() == 1 ? "it" : "one of the two", damage)});
    }
  }

  void add_samples(std::size_t side, const std::vector<double>& samples) {
    std::ranges::transform(samples, std::back_inserter(result_.sides[side].samples_s), rounded);
  }

  void record(std::size_t old_side, std::size_t side, const duel& sampled) {
    comparison& compared = result_.sides[side].paired.emplace(comparison{sampled.found});
    compared.threshold = result_.threshold;
    compared.old_median_s = rounded(median(sampled.old_samples_s));
    compared.launches_per_block = sampled.launches_per_block;
    compared.old_samples_from = result_.sides[old_side].samples_s.size();
    compared.dropped_blocks = sampled.dropped_blocks;
    if (sampled.proven_tail) {
      compared.advice = fmt::format("its median passes, but some launches are slow, and total time is up {:.1f}%",
                                    100 * compared.total_ratio.value_or(1) - 100);
    }
    add_samples(old_side, sampled.old_samples_s);
    add_samples(side, sampled.new_samples_s);
  }

  void keep_only_right_times() {
    for (std::size_t side = 0; side < result_.sides.size(); ++side) {
      side_result& one = result_.sides[side];
      if (!is_live(side)) { one.samples_s.clear(); }
      if (!is_live(side) || !is_live(old_side_of(side).value_or(side))) { one.paired.reset(); }
      if (!one.samples_s.empty()) { one.median_s = rounded(median(one.samples_s)); }
    }
  }

  void profile() {
    for (const std::size_t side : live_sides()) {
      const std::string name = fmt::format("{} {}", result_.id.title(), result_.sides[side].label);
      bench_.set_up(side);
      bench_.time(side, [&](const machine::action& launch) {
        nvtxRangePushA("kduel");
        nvtxRangePushA(name.c_str());
        launch();
        bench_.machine_of(side).finish();
        nvtxRangePop();
        nvtxRangePop();
      });
    }
  }

  const case_order* order_;
  bench bench_;
  const gpu::monitor* card_;
  case_result result_;
  double next_reading_ = 0;
  bool throttled_ = false;
};
}  // namespace

case_result run_case(const case_order& order, machines available, const gpu::monitor* card, pulse& heart) {
  return case_runner(order, available, card, heart).run();
}

}  // namespace kduel
