// The `histogram` workload. docs/histogram.md describes its axes and variants.
#include "bounds.hpp"
#include "inputs.hpp"
#include "tuned/plan.hpp"
#include "variants.hpp"

namespace kduel::kernels::histogram {
namespace {

enum class binning { even, range };

struct input_recipe {
  binning mode;
  distribution shape;
  double edge_fraction;
  spacing spaced;
};

/// Asks `run` how much scratch it needs, then runs it. Returns that size.
template <class Run>
std::size_t with_scratch(device d, Run run) {
  scratch_space scratch;
  run(scratch);
  scratch.data = d.scratch(std::max<std::size_t>(scratch.bytes, 1));  // null would mean another query
  run(scratch);
  return scratch.bytes;
}

template <class Sample, class Counter>
void declare(problem& p, const task& unbound, const input_recipe& recipe, std::size_t smem_budget) {
  const auto samples = p.input<Sample>("samples", unbound.sample_count());
  std::optional<input_buffer<level_t<Sample>>> levels;
  if (recipe.mode == binning::range) { levels = p.input<level_t<Sample>>("levels", unbound.bins + 1); }
  const auto counts = p.output<Counter>("counts", unbound.counter_count());

  p.generate([=](device_inputs d) {
    task job = unbound;
    job.stream = d.stream();
    generate_samples(job, d[samples], recipe.shape, recipe.edge_fraction, d.seed());
    if (levels) { generate_levels(job, d[*levels], recipe.spaced, d.seed()); }
  });

  const auto bind = [=](device d) {
    task job = unbound;
    job.samples = d[samples];
    job.levels = levels ? d[*levels] : nullptr;
    job.counts = d[counts];
    job.stream = d.stream();
    return job;
  };
  p.reference([=](device d) { with_scratch(d, [&](scratch_space& scratch) { run_reference(bind(d), scratch); }); });

  const auto variant = [&](const char* name, auto run, auto... settings) {
    p.variant(name, [=](device d) {
      const char* path = nullptr;
      d.note("scratch_bytes",
             with_scratch(d, [&](scratch_space& scratch) { path = run(bind(d), scratch, settings...); }));
      if (path != nullptr) { d.note("path", path); }
    });
  };
  variant("cub", run_cub);
  variant("global_private", run_private_counters, std::size_t{0});
  variant("shared_dynamic", run_private_counters, smem_budget);
  variant("tuned", run_tuned, tuned_histogram::tuning{});
}

void describe(problem& p, std::int64_t samples, int bins, int counter_bits, binning mode, sample_types sample_type,
              distribution shape, int channels, std::optional<int> active_channels, int smem_budget,
              std::optional<double> lower, std::optional<double> upper, spacing levels, double edge_fraction) {
  if (counter_bits != 32 && counter_bits != 64) { refuse("counter_bits must be 32 or 64"); }
  if (active_channels > channels) { refuse("active_channels is more than channels"); }
  const bounds range = resolve_bounds(sample_type, bins, lower, upper);
  const task job{.type = sample_type,
                 .pixels = static_cast<std::uint64_t>(samples),
                 .channels = channels,
                 .active_channels = active_channels.value_or(channels),
                 .bins = bins,
                 .lower = range.lower,
                 .upper = range.upper,
                 .counter_bits = counter_bits};
  sample_type.visit([&]<class Sample>() {
    job.visit_counter(
        [&]<class Counter>() { declare<Sample, Counter>(p, job, {mode, shape, edge_fraction, levels}, smem_budget); });
  });
}

const workload registration{"histogram",
                            describe,
                            axis{"samples", {1 << 28}}.between(0, 0x1p48),
                            axis{"bins", {256}}.between(1, 1 << 28),
                            axis{"counter_bits", {32}},
                            axis{"mode", {"even"}}.of({"even", "range"}),
                            axis{"sample_type", {"i32"}},
                            axis{"distribution", {"uniform"}}.of(distribution_names),
                            axis{"channels", {1}}.between(1, 4),
                            axis{"active_channels", {"auto"}}.between(1, 4),
                            axis{"smem_budget", {32768}}.at_least(0),
                            axis{"lower", {"auto"}},
                            axis{"upper", {"auto"}},
                            axis{"levels", {"jittered"}}.of({"jittered", "even", "geometric"}),
                            axis{"edge_fraction", {0.0}}.between(0, 1)};

}  // namespace
}  // namespace kduel::kernels::histogram
