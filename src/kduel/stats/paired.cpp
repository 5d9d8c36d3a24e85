#include <kduel/stats/paired.hpp>

#include <kduel/stats/evidence.hpp>
#include <kduel/stats/order.hpp>

#include <cmath>

namespace kduel {

namespace {
double total_ratio(std::span<const block> blocks, block left_out = {}) {
  block total{-left_out.old_s, -left_out.new_s};
  for (const auto& one : blocks) { total = {total.old_s + one.old_s, total.new_s + one.new_s}; }
  return total.new_s / total.old_s;
}

verdict verdict_of(const std::vector<double>& sorted, paired_test test) {
  const double bound = std::log1p(test.threshold);
  const auto below = [&](double x) {
    return evidence(sorted.size(), std::ranges::lower_bound(sorted, x) - sorted.begin());
  };
  const auto above = [&](double x) {
    return evidence(sorted.size(), sorted.end() - std::ranges::upper_bound(sorted, x));
  };
  if (above(bound) >= test.strict_level()) { return verdict::slower; }
  if (below(-bound) >= test.strict_level()) { return verdict::faster; }
  if (below(bound) < 1 / error_rate) { return verdict::undecided; }
  return above(-bound) >= 1 / error_rate ? verdict::same : verdict::not_slower;
}
}  // namespace

finding judge_median(std::span<const block> blocks, paired_test test) {
  std::vector<double> log_ratios;
  log_ratios.reserve(blocks.size());
  for (const auto& one : blocks) { log_ratios.push_back(std::log(one.new_s / one.old_s)); }
  std::ranges::sort(log_ratios);

  finding found{verdict_of(log_ratios, test), std::exp(-median(log_ratios)), std::nullopt, total_ratio(blocks)};
  if (const auto bounds = median_interval(log_ratios)) {
    found.speedup_interval = interval{std::exp(-bounds->high), std::exp(-bounds->low)};
  }
  return found;
}

double cautious_total_ratio(std::span<const block> blocks) {
  const block kindest = std::ranges::max(blocks, {}, [](const block& one) { return one.old_s - one.new_s; });
  return std::max(total_ratio(blocks), blocks.size() > 1 ? total_ratio(blocks, kindest) : 0);
}

bool has_proven_tail(std::span<const block> blocks, std::size_t blocks_per_run, paired_test test) {
  const std::size_t runs = blocks.size() / blocks_per_run;
  std::size_t slow_runs = 0;
  for (std::size_t run = 0; run < runs; ++run) {
    slow_runs += total_ratio(blocks.subspan(run * blocks_per_run, blocks_per_run)) > 1 + 2 * test.threshold ? 1 : 0;
  }
  return evidence(runs, slow_runs) >= test.strict_level() && total_ratio(blocks) >= 1 + 2 * test.threshold;
}

}  // namespace kduel
