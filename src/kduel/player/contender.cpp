#include <kduel/player/contender.hpp>

#include <kduel/gpu/occupancy.hpp>
#include <kduel/player/loader.hpp>
#include <kduel/player/processors.hpp>
#include <kduel/player/python/forms.hpp>
#include <kduel/player/python/interpreter.hpp>
#include <kduel/player/python/python_case.hpp>

#include <nvtx3/nvToolsExt.h>

namespace kduel {

namespace {
using abi::variant_stage;
using protocol::launch_kind;

/// In turn, so that an element whose right value happens to be one of them is still seen to be unwritten.
constexpr std::array<std::uint8_t, 2> poisons{0xa5, 0x5a};

/// For the launch that becomes the right answer, so that what nobody wrote cannot agree.
constexpr std::uint8_t oracle_poison = 0x3c;

/// A pushed range covers only its own thread. The started ones cover all, since a library may launch from another.
class profiled_range {
 public:
  profiled_range(const std::string& title, const std::string& side)
      : started_{nvtxRangeStartA("kduel"), nvtxRangeStartA(protocol::range_of_side(side).c_str())} {
    nvtxRangePushA("kduel");
    nvtxRangePushA(fmt::format("{} {}", title, side).c_str());
  }
  profiled_range(const profiled_range&) = delete;
  profiled_range& operator=(const profiled_range&) = delete;

  ~profiled_range() {
    for (const auto range : started_) {
      nvtxRangePop();
      nvtxRangeEnd(range);
    }
  }

 private:
  std::array<nvtxRangeId_t, 2> started_;
};
}  // namespace

contender::contender(workbench& bench, protocol::open_side opened)
    : bench_(&bench), opened_(std::move(opened)), steps_(bench) {
  bench.enter(phase::describing);
  declared_ = describe_case(opened_.module, opened_.id.workload, opened_.id.axes);
  variant_ = &declared_->variant_named(opened_.variant);
  where_ = variant_->where();
  bench.enter(phase::own_work);
  if (!declared_->python) { open_buffers(variant_->places()); }
}

void contender::open_buffers(places needed) {
  buffers_.clear();
  for (const abi::place where : both_places) {
    if (!needed.has(where)) { continue; }
    const auto added = buffers_.try_emplace(where, *bench_, where, opened_.buffers).first;
    pointers_[where] = added->second.pointers_for(*declared_);
  }
  bench_->at(where_).checks->start_case(output_rules(opened_.buffers));
}

void contender::take_layout(call_layout layout) {
  opened_.buffers = layout.buffers;
  layout_ = std::move(layout);
  buffers_.at(where_).lay_out_returned();
  bench_->at(where_).checks->start_case(output_rules(opened_.buffers));
}

std::uint8_t contender::next_poison() const { return poisons.at(launches_ % 2); }

/// Whatever a Python variant compiles or tunes on first use is part of its set-up.
void contender::compile_python() {
  for (const auto stage : {variant_stage::before_each, variant_stage::launch, variant_stage::collect}) {
    run_step(stage, steps_, pointers_);
  }
  declared_->python->returned(steps_);
  declared_->python->let_go(next_poison());
  bench_->machine_at(where_).finish();
  python::ask("require_own_code");
}

check_report contender::compare(output_memory outputs, std::uint8_t poison) {
  if (!right_) { return {}; }
  const auto kept = buffers_.at(where_).kept_answer(right_->lengths, false);
  return bench_->at(where_).checks->compare(*right_, kept, outputs, poison);
}

check_report contender::check_returned(std::uint8_t poison, protocol::launched& report) {
  const auto& given = declared_->python->returned(steps_);
  report.returned_bytes = 0;
  for (const auto& form : given.forms) { report.returned_bytes += python::elements_in(form) * form.type.size; }
  if (!right_) { take_layout(python::with_returned(layout_.value(), given.forms)); }
  check_report checked{python::form_mismatch(given.forms, layout_.value())};
  if (checked.mismatch.empty()) {
    const bool keeper_reads = !right_ || std::ranges::any_of(opened_.buffers, &buffer_outline::has_own_check);
    checked = compare(declared_->python->store(opened_.buffers, buffers_.at(where_), keeper_reads), poison);
  }
  declared_->python->let_go(next_poison());
  return checked;
}

double contender::run_step(variant_stage stage, step_runner& runner, const buffer_pointers& pointers) {
  const declared_step& step = variant_->step(stage);
  if (!step) { return 0; }
  bench_->machine_at(where_).finish();
  const double start = seconds_now();
  runner.call(step, pointers.at(step.where));
  bench_->machine_at(step.where).finish();
  return seconds_now() - start;
}

void contender::set_up(const std::optional<call_layout>& layout) {
  const bool is_first_use = layout && !layout_;
  if (layout && layout_ && layout->digest == layout_->digest && layout->arguments == layout_->arguments) { return; }
  if (layout) {
    layout_ = layout;
    where_ = layout->where;
    opened_.buffers = layout->buffers;
    open_buffers(layout->places());
  }
  bench_->enter(phase::setup);
  if (layout) {
    declared_->python->take_inputs(*bench_, *layout, [&](abi::place where) -> auto& { return buffers_.at(where); });
  }
  buffers_.at(where_).restore_in_place();
  run_step(variant_stage::setup, steps_, pointers_);
  if (is_first_use) { compile_python(); }
}

void contender::expect(std::optional<answer> right, std::optional<call_layout> layout) {
  right_ = std::move(right);
  if (layout) { take_layout(std::move(*layout)); }
}

/// The keeper wrote new inputs from another core, which the side must not pay for.
void contender::prepare_cache(bool is_fresh) {
  machine& on = bench_->machine_at(where_);
  const bool is_warm = where_ == abi::place::device ? opened_.id.timing.cache == cache_mode::warm : is_fresh;
  if (!is_warm) { return on.flush_cache(); }
  std::vector<region> inputs;
  for (std::size_t i = 0; i < opened_.buffers.size(); ++i) {
    if (opened_.buffers[i].is_input()) { inputs.push_back(buffers_.at(where_).buffer(i)); }
  }
  on.warm(inputs);
}

void contender::launch_checked(const protocol::launch& wanted, protocol::launched& report) {
  const case_buffers& buffers = buffers_.at(where_);
  const bool is_thorough = wanted.kind != launch_kind::plain;
  const bool is_first = wanted.kind == launch_kind::first;
  const std::uint8_t poison = right_ || layout_ ? next_poison() : oracle_poison;  // Python's was laid last time
  ++launches_;
  buffers.reset_outputs(poison, is_thorough || !right_ ? std::span<const std::size_t>() : right_->lengths);

  bench_->enter(phase::launch);
  const double before_each_s = run_step(variant_stage::before_each, steps_, pointers_);
  steps_.prepare_scratch(where_, is_thorough ? std::optional(poison) : std::nullopt);
  prepare_cache(wanted.kind == launch_kind::fresh);
  const declared_step& step = variant_->step(variant_stage::launch);
  const std::vector<void*>& pointers = pointers_.at(where_);
  const auto new_scratch_poison = is_first ? std::optional(poison) : std::nullopt;  // filling it would be timed
  const double others_s = is_first ? other_threads_s() : 0;
  const double own_s = is_first ? own_thread_s() : 0;  // not the time on the clock, which a busy machine stretches
  const auto& timed = times_.emplace_back(
      bench_->at(where_).times.time([&] { steps_.call_launch(step, pointers, new_scratch_poison); }, wanted.how));
  constexpr double clock_noise_s = 10e-6;
  report.used_threads =
      is_first && ((where_ == abi::place::host && are_other_threads_running()) ||
                   other_threads_s() - others_s > clock_noise_s + std::min(timed->host_s, own_thread_s() - own_s) / 20);
  const std::string stray = is_thorough ? steps_.find_stray_write(where_) : "";
  timed->before_each_s = before_each_s;
  timed->collect_s = run_step(variant_stage::collect, steps_, pointers_);

  bench_->enter(phase::own_work);
  const auto most_used = report.checked.tolerance_used;
  if (!stray.empty()) {
    report.checked = {"it " + stray};
  } else {
    report.checked = layout_ ? check_returned(poison, report) : compare(buffers.outputs(), poison);
  }
  report.checked.tolerance_used = std::max(report.checked.tolerance_used, most_used);
}

/// Any launches before the last only warm the side up.
void contender::launch_for_profiler(bool is_last) {
  buffers_.at(where_).reset_outputs(poisons[0]);
  bench_->enter(phase::launch);
  run_step(variant_stage::before_each, steps_, pointers_);
  prepare_cache(false);
  bench_->machine_at(where_).finish();
  {
    const auto marked = is_last ? std::make_unique<profiled_range>(opened_.id.title(), opened_.side) : nullptr;
    run_step(variant_stage::launch, steps_, pointers_);
  }
  run_step(variant_stage::collect, steps_, pointers_);
}

/// A sanitizer sees the shared buffers as one allocation. So the side runs once more, on exact copies of its own.
void contender::launch_for_sanitizer() {
  if (where_ != abi::place::device || layout_) { return; }
  machine& card = bench_->machine_at(where_);
  buffers_.at(where_).reset_outputs(poisons[0]);
  buffer_pointers pointers = pointers_;
  std::vector<std::shared_ptr<std::byte>> copies;
  for (const auto& buffer : declared_->buffers) {
    void*& pointer = pointers[where_][copies.size()];
    std::byte* copy = copies.emplace_back(card.allocate(buffer.bytes())).get();
    if (buffer.is_input()) { card.copy(copy, pointer, buffer.bytes()); }
    pointer = copy;
  }
  step_runner exact(*bench_, true);
  bench_->enter(phase::launch);
  for (const auto stage :
       {variant_stage::setup, variant_stage::before_each, variant_stage::launch, variant_stage::collect}) {
    run_step(stage, exact, pointers);
  }
}

protocol::launched contender::launch(const protocol::launch& wanted) {
  protocol::launched report;
  if (wanted.kind == launch_kind::profiled || wanted.kind == launch_kind::sanitized) {
    wanted.kind == launch_kind::profiled ? launch_for_profiler(wanted.count == 1) : launch_for_sanitizer();
    return report;
  }
  while (report.count < wanted.count && report.checked.mismatch.empty() && report.checked.for_own_check.empty()) {
    launch_checked(wanted, report);
    ++report.count;
  }
  if (layout_) { bench_->machine_at(where_).finish(); }  // or its poisoning would run into another side's time
  if (!right_) { report.layout = layout_; }
  if (std::exchange(steps_.takes_notes, false)) { report.notes = steps_.notes; }
  return report;
}

std::vector<launch_time> contender::take_times(double usual_gap_s) {
  bench_->at(where_).times.read_trace();
  std::vector<launch_time> times;
  for (const auto& one : std::exchange(times_, {})) {
    one->seconds = with_usual_gaps(*one, usual_gap_s);
    log_.add(std::exchange(one->work, {}));
    times.push_back(*one);
  }
  return times;
}

launched_list contender::list_work() const {
  launched_list listed = log_.typical();
  for (auto& work : listed) {
    if (work.kind == work_kind::kernel) { work.occupancy = gpu::occupancy_of(work); }
  }
  return listed;
}

}  // namespace kduel
