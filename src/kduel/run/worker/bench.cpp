#include <kduel/run/worker/bench.hpp>

#include <kduel/run/worker/loader.hpp>
#include <kduel/stats/order.hpp>
#include <kduel/workload/rng.hpp>

namespace kduel {

namespace {
using abi::variant_stage;

/// Unlike a side's poison, so that what neither the oracle nor the side wrote cannot agree.
constexpr std::uint8_t oracle_poison = 0x3c;

const side_fault other_stream{
    side_status::error,
    "it left work on another stream, which the timer cannot see; launch on d.stream(), make other streams wait for it "
    "and it for them, or use \"timer\": \"wall\""};

std::vector<std::unique_ptr<description>> describe_modules(const case_order& order, pulse& heart) {
  std::vector<std::unique_ptr<description>> described(order.modules.size());
  const auto describe = [&](std::size_t module, int side) {
    if (described[module]) { return; }
    heart.enter(phase::describing, side);
    described[module] = describe_case(order.modules[module], order.blank.id.workload, order.blank.id.axes);
  };
  describe(order.exam_module, pulse::no_side);
  for (std::size_t side = 0; side < order.side_modules.size(); ++side) {
    if (order.blank.sides[side].status == side_status::ok) {
      describe(order.side_modules[side], static_cast<int>(side));
    }
  }
  heart.enter(phase::own_work);
  return described;
}

/// By name, so that adding a buffer leaves the others' data as it was.
std::uint64_t seed_for(std::uint64_t seed, input_set inputs, std::string_view name) {
  seed = mix(mix(seed) + 1 + static_cast<std::uint64_t>(inputs));
  for (const unsigned char letter : name) { seed = mix(seed + letter); }
  return seed;
}
}  // namespace

bench::bench(const case_order& order, machines available, pulse& heart)
    : order_(&order),
      heart_(&heart),
      descriptions_(describe_modules(order, heart)),
      exam_(descriptions_[order.exam_module].get()),
      memory_(*exam_, available),
      exam_steps_(*exam_, memory_, scratch_),
      sides_(order.side_modules.size()) {
  for (std::size_t side = 0; side < sides_.size(); ++side) {
    if (order.blank.sides[side].status != side_status::ok) { continue; }
    const description& declared = *descriptions_[order.side_modules[side]];
    sides_[side] = {&declared.variant_named(order.blank.sides[side].variant),
                    std::make_unique<step_runner>(declared, memory_, scratch_)};
  }
}

void bench::generate(input_set wanted) {
  inputs_ = wanted;
  fill_inputs();
}

void bench::fill_inputs() {
  heart_->enter(phase::generating);
  memory_.forget_inputs();
  int whole_generators = 0;
  for (const auto& [only, generator] : exam_->generators) {
    if (only == abi::no_buffer) { load_files(); }  // it may derive other inputs from them
    const std::string name = only == abi::no_buffer ? std::to_string(whole_generators++) : exam_->buffers[only].name;
    exam_steps_.generate(generator, only, seed_for(order_->seed, inputs_, name));
  }
  load_files();
  heart_->enter(phase::own_work);
  // Every copy is made now, before any side could spoil the one that it would be made from.
  for (const auto& side : sides_) {
    for (const auto& step :
         side.variant != nullptr ? std::span(side.variant->steps) : std::span<const declared_step>()) {
      if (step) { side.steps->bind(step.where); }
    }
  }
}

/// A file has no second seed, so the second set comes from the buffer's generator if it has one.
void bench::load_files() {
  for (const auto& [name, file] : order_->input_files) {
    const int buffer = exam_->buffer_named(name);
    if (inputs_ == input_set::second && exam_->is_generated(buffer)) { continue; }
    memory_.load_input(buffer, file, order_->device ? abi::place::device : abi::place::host);
  }
}

void bench::consult_reference() {
  const abi::place where = exam_->reference.where;
  expected_.clear();
  memory_.prepare(where);
  memory_.reset_outputs(where, 0, oracle_poison);
  heart_->enter(phase::reference);
  exam_steps_.run(exam_->reference);
  if (const auto damage = memory_.damage(where, oracle_poison); !damage.empty()) {
    throw std::runtime_error("it " + damage);
  }
  expected_ = memory_.read_outputs(where);
  heart_->enter(phase::own_work);
}

std::optional<side_fault> bench::consult(std::size_t oracle_side) {
  expected_.clear();
  if (auto fault = launch_poisoned(oracle_side, oracle_poison)) { return fault; }
  try {
    expected_ = memory_.read_outputs(place_of(oracle_side));
  } catch (const std::length_error& impossible) { return side_fault{side_status::wrong, impossible.what()}; }
  return std::nullopt;
}

void bench::set_up(std::size_t side) {
  contender& one = sides_[side];
  if (std::exchange(one.set_up_for, inputs_) == inputs_) { return; }
  heart_->enter(phase::setup, static_cast<int>(side));
  one.steps->takes_notes = inputs_ == input_set::first;
  memory_.restore_in_place(place_of(side));
  one.steps->run(one.variant->step(variant_stage::setup));
  heart_->enter(phase::own_work);
}

void bench::launch_with_steps(std::size_t side, const machine::action& launch) {
  const contender& one = sides_[side];
  heart_->enter(phase::launch, static_cast<int>(side));
  one.steps->run(one.variant->step(variant_stage::before_each));
  launch();
  machine_of(side).finish();  // so that a fault is laid at the door of the side that caused it
  one.steps->run(one.variant->step(variant_stage::collect));
  heart_->enter(phase::own_work);
}

std::optional<side_fault> bench::launch_poisoned(std::size_t side, std::uint8_t poison) {
  contender& one = sides_[side];
  const abi::place where = place_of(side);
  memory_.reset_outputs(where, poison, poison);
  bool on_stream = true;
  std::string damage;
  launch_with_steps(side, [&] {
    auto written = one.steps->poison_scratch(where, poison);
    std::ranges::copy(memory_.outputs(where), std::back_inserter(written));
    const auto launch = [&] { one.steps->launch_watched(one.variant->step(variant_stage::launch)); };
    // A first launch loads kernels and finds scratch, either of which can wait for the stream.
    if (std::exchange(one.has_launched, true)) {
      on_stream = machine_of(side).writes_while_timed(launch, written, order_->blank.id.timing);
    } else {
      machine_of(side).finish();
      launch();
    }
    machine_of(side).finish();
    damage = one.steps->scratch_damage(where);
  });
  if (auto spoiled = memory_.damage(where, poison); !spoiled.empty()) {
    damage = std::move(spoiled);
    fill_inputs();
  }
  if (!damage.empty()) { return side_fault{side_status::wrong, "it " + damage}; }
  return on_stream ? std::nullopt : std::optional(other_stream);
}

/// What a `collect` step gathers lies in memory that kduel cannot watch. There, work that starts too early shows by
/// reading garbled inputs, and work that ends too late shows on the clock.
bool bench::collects_stray_work(std::size_t side) {
  const contender& one = sides_[side];
  const abi::place where = place_of(side);
  const timing_mode mode = order_->blank.id.timing;
  if (!one.variant->step(variant_stage::collect) || where != abi::place::device || mode.timer == timer_mode::wall) {
    return false;
  }
  const auto launch = [&] { one.steps->call(one.variant->step(variant_stage::launch)); };
  memory_.reset_outputs(where, poison(), poison());
  launch_with_steps(side, [&] { machine_of(side).launch_behind_mask(launch, memory_.used_inputs(where)); });
  if (compare_outputs(side)) { return true; }

  bool outlasts = true;
  constexpr int tries = 5;  // a stall of the host looks the same, but not every time
  for (int attempt = 0; outlasts && attempt < tries; ++attempt) {
    memory_.restore_in_place(where);
    launch_with_steps(side, [&] { outlasts = machine_of(side).outlasts_timer(launch); });
  }
  return outlasts;
}

std::optional<side_fault> bench::compare_outputs(std::size_t side) {
  try {
    const auto actual = memory_.read_outputs(place_of(side));
    for (std::size_t i = 0; i < actual.size(); ++i) {
      auto mismatch = describe_mismatch(expected_.at(i), actual[i], poison());
      if (!mismatch.empty()) { return side_fault{side_status::wrong, std::move(mismatch)}; }
    }
  } catch (const std::length_error& impossible) { return side_fault{side_status::wrong, impossible.what()}; }
  return std::nullopt;
}

std::optional<side_fault> bench::check_once(std::size_t side) {
  auto fault = launch_poisoned(side, poison());
  return fault ? fault : compare_outputs(side);
}

std::optional<side_fault> bench::check(std::size_t side) {
  const bool is_first_launch = !sides_[side].has_launched;
  auto fault = check_once(side);
  // Stray work is the likelier cause of a mismatch than the other way round, so a second look may rename the fault.
  if (is_first_launch && (!fault || place_of(side) == abi::place::device)) {
    auto again = check_once(side);
    if (again && (!fault || again->status == side_status::error)) { fault = std::move(again); }
  }
  if (!fault && inputs_ == input_set::first && collects_stray_work(side)) { return other_stream; }
  return fault;
}

std::string bench::damage_since_watching(const std::vector<std::size_t>& sides) {
  auto damage = memory_.damage(place_of(sides.front()), poison());
  if (damage.empty() && place_of(sides.back()) != place_of(sides.front())) {
    damage = memory_.damage(place_of(sides.back()), poison());
  }
  if (!damage.empty()) { fill_inputs(); }
  return damage;
}

double bench::time(std::size_t side, const std::function<void(const machine::action&)>& around) {
  const contender& one = sides_[side];
  const declared_step& step = one.variant->step(variant_stage::launch);
  const machine::action launch = [&] { one.steps->call(step); };
  one.steps->takes_notes = false;
  memory_.restore_in_place(step.where);
  double seconds = 0;
  launch_with_steps(side, [&] {
    seconds = machine_of(side).time(around ? [&] { around(launch); } : launch, order_->blank.id.timing);
  });
  return seconds;
}

std::pair<double, std::uint64_t> bench::measure_floor(std::size_t side) {
  const auto read = memory_.used_inputs(place_of(side));
  const auto written = memory_.produced_outputs(place_of(side), expected_);
  machine& on = machine_of(side);
  const auto time_once = [&] { return on.time([&] { on.stream_through(read, written); }, order_->blank.id.timing); };
  time_once();
  std::vector<double> samples;
  const double deadline = seconds_now() + 0.03;
  while (samples.size() < 5 || (samples.size() < 21 && seconds_now() < deadline)) { samples.push_back(time_once()); }
  std::uint64_t bytes = 0;
  for (const auto* moved : {&read, &written}) {
    for (const region& one : *moved) { bytes += one.bytes; }
  }
  return {median(samples), bytes};
}

}  // namespace kduel
