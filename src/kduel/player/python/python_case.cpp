#include <kduel/player/python/python_case.hpp>

#include <kduel/base/names.hpp>
#include <kduel/player/python/forms.hpp>
#include <kduel/player/python/interpreter.hpp>
#include <kduel/player/python/output_rules.hpp>

#include <algorithm>

namespace kduel::python {

namespace {
using abi::place;
using abi::variant_stage;

template <class Action>
declared_step step_that(Action action, place where = place::host) {
  return {std::make_shared<Action>(std::move(action)),
          [](void* object, abi::context& context) { (*static_cast<Action*>(object))(context); }, where};
}

array array_in(const json& told) {
  const auto address = told.at("address").get<std::uintptr_t>();
  return {reinterpret_cast<std::byte*>(address),  // NOLINT(performance-no-int-to-ptr)
          {told.at("where"), type_named(told.at("type").get<std::string>()), told.at("shape"), told.at("strides"), 0,
           told.at("recipe")},
          told.at("is_writable")};
}

/// The array that the buffer holds, if the buffer starts at `memory`, which lies at `where`.
array array_over(void* memory, const buffer_outline& buffer, place where) {
  array held{static_cast<std::byte*>(memory) + buffer.array->offset, *buffer.array};
  held.form.where = where;
  return held;
}

json json_of(const void* memory, const buffer_outline& buffer) {
  const array_form& form = buffer.array.value();
  return {{"address", reinterpret_cast<std::uintptr_t>(memory)},
          {"bytes", buffer.bytes()},
          {"where", form.where},
          {"shape", form.shape},
          {"strides", form.strides},
          {"offset", form.offset},
          {"recipe", form.recipe},
          {"in_place", buffer.role == abi::buffer_role::in_place}};
}
}  // namespace

python_case::python_case(description& declared, const std::string& workload, const named_values& axes)
    : declared_(&declared), number_(ask("open_case", {{"workload", workload}, {"axes", axes}})) {
  described_ = ask_case("describe");
  declared.set_flops(described_.at("flops"));
  if (described_.at("has_reference")) {
    declared.reference = step_that([this](abi::context&) {
      ask_case("choose_reference");
      call(number_, variant_stage::launch);
    });
  }
  for (const auto& [name, stages] : described_.at("variants").items()) {
    auto& steps = declared.variants.at(declared.add_variant(name)).steps;
    for (const int stage : stages) { steps.at(stage) = step_for(static_cast<variant_stage>(stage)); }
    steps.at(static_cast<int>(variant_stage::setup)) =
        step_that([this, variant = name](abi::context&) { ask_case("set_up", {{"variant", variant}}); });
  }
}

python_case::~python_case() {
  try {
    ask("close_case", {{"number", number_}});
  } catch (const std::exception&) {}  // NOLINT(bugprone-empty-catch): the next request meets the same fault
}

json python_case::ask_case(const char* name, json arguments) const {
  arguments["case"] = number_;
  return ask(name, std::move(arguments));
}

declared_step python_case::step_for(variant_stage stage) const {
  return step_that([this, stage](abi::context&) {
    call(number_, stage);
    // What was computed on the host is in no trace. A side that waits is timed from its call.
    if (returns_to_host_) { bench_->machine_at(where_).finish(); }
  });
}

bool python_case::is_like_old_side() const {
  return std::ranges::any_of(described_.at("rules"), [](const json& one) { return one.at("rule") == "like_old_side"; });
}

void python_case::make_inputs(workbench& bench, std::uint64_t seed,
                              const std::map<std::string, std::string>& input_files) {
  const json made = ask_case("make_inputs", {{"seed", seed}});
  arguments_ = made.at("arguments");
  where_ = made.at("arrays").empty() && bench.has_device() ? place::device : place::host;
  declared_->buffers.clear();
  declared_->generators.clear();
  declared_->own_checks.clear();
  for (const json& told : made.at("arrays")) {
    const array given = array_in(told);
    where_ = std::max(where_, given.form.where);
    const int number = static_cast<int>(declared_->buffers.size());
    auto& buffer = declared_->buffers.emplace_back(input_outline(told.at("name"), given.form, told.at("address")));
    buffer.generated = true;
    const auto copy_it = [&bench, given, buffer, number](abi::context& context) {
      copy_array(bench, given, array_over(context.buffers[number], buffer, given.form.where));
      context.set_used(number, elements_in(given.form));
    };
    declared_->generators.emplace_back(number, step_that(copy_it, given.form.where));
  }
  if (where_ == place::device && !bench.has_device()) {
    throw std::runtime_error("its inputs are on the GPU, so the file must import PyTorch or CuPy at its top");
  }
  declared_->move_steps_to(where_);
  for (const json& name : described_.at("in_place")) {
    buffer_outline& changed = argument_named(*declared_, name);
    if (changed.array->where != where_) {
      throw std::runtime_error(fmt::format("{} is changed in place, so it must be on the GPU too", changed.name));
    }
    changed.role = abi::buffer_role::in_place;
  }
  for (const auto& [name, file] : input_files) {
    if (!is_contiguous(argument_named(*declared_, name).array.value())) {
      throw std::runtime_error(fmt::format("{} must be a contiguous array to be filled from a file", name));
    }
  }
}

void python_case::declare_returned(std::span<const array_form> forms) {
  const auto& buffers = declared_->buffers = with_returned(layout(), forms).buffers;
  if (std::ranges::none_of(buffers, &buffer_outline::is_output)) {
    throw std::runtime_error("nothing is returned, and no argument is named by in_place, so nothing can be checked");
  }
  apply_rules(described_.at("rules"), *declared_, [this](int check, int buffer) { return own_check(check, buffer); });
}

declared_step python_case::own_check(int check, int buffer) {
  const auto judge = [this, check, buffer](abi::context& context) {
    const buffer_outline& output = declared_->buffers.at(buffer);
    // The check gets arrays like the right answer, which a reference may have made at the other place.
    std::vector<std::shared_ptr<std::byte>> copies;
    const auto offer = [&](const void* memory) {
      if (output.array->where == where_) { return json_of(memory, output); }
      copies.push_back(bench_->machine_at(output.array->where).allocate(output.bytes()));
      bench_->machine_at(place::device).copy(copies.back().get(), memory, output.bytes());
      return json_of(copies.back().get(), output);
    };
    context.accepted = ask_case(
        "accepts", {{"check", check}, {"given", offer(context.buffers[buffer])}, {"right", offer(context.right)}});
  };
  return step_that(judge, where_);
}

call_layout python_case::layout() const {
  return {declared_->buffers, arguments_, where_, static_cast<bool>(declared_->reference)};
}

void python_case::take_inputs(workbench& bench, const call_layout& layout, const buffers_at& buffers) {
  bench_ = &bench;
  declared_->move_steps_to(where_ = layout.where);
  inputs_.clear();
  json arrays = json::array();
  for (const auto& buffer : layout.buffers) {
    if (!buffer.is_input()) { break; }
    inputs_.push_back(buffers(buffer.array->where).buffer(inputs_.size()));
    arrays.push_back(json_of(inputs_.back().data, buffer));
  }
  ask_case("take_inputs", {{"arrays", arrays}, {"arguments", layout.arguments}});
}

const returned_arrays& python_case::returned(step_runner& runner) {
  if (attached.returns_as_before(number_)) { return returned_; }
  const json shown = ask_case("show_returned");
  for (const auto& [name, noted] : shown.at("notes").get<named_values>()) {
    if (runner.takes_notes) { set_value(runner.notes, name, noted); }
  }
  auto& [arrays, forms] = returned_ = {};
  for (const json& told : shown.at("arrays")) { forms.push_back(arrays.emplace_back(array_in(told)).form); }
  returns_to_host_ = where_ == place::device && std::ranges::count(forms, place::host, &array_form::where) > 0;
  return returned_;
}

std::vector<std::byte*> python_case::store(const std::vector<buffer_outline>& outlines, const case_buffers& buffers,
                                           bool always) {
  std::vector outputs(buffers.outputs().begin(), buffers.outputs().end());
  auto output = outputs.end() - std::ssize(returned_.arrays);
  auto outline = outlines.end() - std::ssize(returned_.arrays);
  for (const array& one : returned_.arrays) {
    const bool is_aligned = (reinterpret_cast<std::uintptr_t>(one.first) | outline->bytes()) % buffer_alignment == 0;
    if (!always && is_aligned && one.form.where == where_ && one.form.type == outline->array->type &&
        is_contiguous(one.form)) {
      *output = one.first;
    } else {
      copy_array(*bench_, one, array_over(*output, *outline, where_));
    }
    ++output;
    ++outline;
  }
  return outputs;
}

void python_case::let_go(std::uint8_t poison) {
  for (const array& one : returned_.arrays) {
    if (one.form.where > where_) {
      throw std::runtime_error("it returned an array on the GPU, whose work is not timed unless an input is there too");
    }
    const auto holds_it = [&](region input) { return one.first >= input.data && one.first < input.data + input.bytes; };
    if (one.is_writable && std::ranges::none_of(inputs_, holds_it)) { fill_array(*bench_, one, poison); }
  }
  attached.drop_returned(number_);
}

void python_case::release() { ask_case("release"); }

}  // namespace kduel::python
