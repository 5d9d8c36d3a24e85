#include <kduel/player/description.hpp>

#include <kduel/player/python/python_case.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace kduel {

namespace {
template <class... Arguments>
[[noreturn]] void reject(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw std::invalid_argument(fmt::format(format, std::forward<Arguments>(arguments)...));
}

declared_step own(abi::step step) { return {std::shared_ptr<void>(step.object, step.destroy), step.call, step.where}; }
}  // namespace

value value_of(const abi::value& given) {
  switch (given.kind) {
    case abi::value_kind::integer: return given.integer;
    case abi::value_kind::real:
      return std::isfinite(given.real) ? number_value(given.real) : fmt::to_string(given.real);
    case abi::value_kind::boolean: return given.integer != 0;
    case abi::value_kind::string: break;
  }
  return std::string(given.string.data, given.string.size);
}

places declared_variant::places() const {
  kduel::places needed;
  for (const auto& step : steps) {
    if (step) { needed.add(step.where); }
  }
  return needed;
}

int description::buffer_named(std::string_view name) const {
  const auto found = std::ranges::find(buffers, name, &buffer_outline::name);
  return found == buffers.end() ? abi::no_buffer : static_cast<int>(found - buffers.begin());
}

const declared_variant& description::variant_named(std::string_view name) const {
  const auto found = std::ranges::find(variants, name, &declared_variant::name);
  if (found == variants.end()) { reject("the workload declared variant \"{}\" once, and not again", name); }
  return *found;
}

int leader_of(const std::vector<buffer_outline>& buffers, int buffer) {
  const int leader = buffers.at(buffer).leader;
  return leader == abi::no_buffer ? buffer : leader_of(buffers, leader);
}

case_outline description::outline() const {
  if (!python && std::ranges::none_of(buffers, &buffer_outline::is_output)) {
    reject("it declares no output, so nothing can be checked");
  }
  if (variants.empty()) { reject("it declares no variant"); }
  case_outline outlined{.buffers = buffers, .has_reference = static_cast<bool>(reference), .flops = flops};
  outlined.is_python = python != nullptr;
  if (python) { outlined.input_axes = python->input_axes(); }
  outlined.like_old_side =
      python ? python->is_like_old_side() : std::ranges::any_of(buffers, &buffer_outline::like_old_side);
  if (reference) { outlined.places.add(reference.where); }
  for (const auto& [buffer, generator] : generators) { outlined.places.add(generator.where); }
  for (const auto& [buffer, check] : own_checks) { outlined.places.add(check.where); }
  for (const auto& variant : variants) {
    outlined.variants.push_back({variant.name, variant.where(), variant.places()});
  }
  return outlined;
}

void description::move_steps_to(abi::place where) {
  reference.where = where;
  for (auto& variant : variants) {
    for (auto& step : variant.steps) { step.where = where; }
  }
}

int description::add_buffer(abi::text name, abi::buffer_role role, abi::element_type type, std::size_t count) {
  std::string text(name.data, name.size);
  if (buffer_named(text) != abi::no_buffer) { reject("two buffers are named \"{}\"", text); }
  if (count > (std::size_t{1} << 60U) / type.size) {
    reject("buffer \"{}\" has {} elements", text, static_cast<std::int64_t>(count));
  }
  buffers.push_back({std::move(text), role, type, count, has_whole_generator_});
  return static_cast<int>(buffers.size()) - 1;
}

void description::set_length(int buffer, int length_buffer) {
  if (buffers.at(length_buffer).count == 0) {
    reject("\"{}\" is to hold a length, but is empty", buffers[length_buffer].name);
  }
  buffers.at(leader_of(buffers, buffer)).length = length_buffer;
}

void description::set_any_order(int buffer) { buffers.at(leader_of(buffers, buffer)).any_order = true; }

void description::set_rows_of(int buffer, int leader) {
  buffer_outline& column = buffers.at(buffer);
  buffer_outline& first = buffers.at(leader_of(buffers, leader));
  if (&first == &column || first.count != column.count) {
    reject(R"("{}" can share the rows only of another output of its own size, not of "{}")", column.name, first.name);
  }
  column.leader = leader;
  first.any_order = first.any_order || column.any_order;
  if (first.length == abi::no_buffer) { first.length = column.length; }
}

buffer_outline& description::numeric_output(int buffer) {
  buffer_outline& output = buffers.at(buffer);
  if (output.type.kind == abi::element_kind::bytes) {
    reject("\"{}\" does not hold numbers, so it can have no tolerance", output.name);
  }
  return output;
}

void description::set_tolerance(int buffer, double relative, double absolute, double outliers) {
  buffer_outline& output = numeric_output(buffer);
  if (!std::isfinite(relative + absolute + outliers) || std::min({relative, absolute, outliers}) < 0 || outliers >= 1) {
    reject("\"{}\" can have only a finite tolerance of zero or more, and a share of outliers under 1", output.name);
  }
  output.allowed = tolerance{relative, absolute, outliers};
  output.like_old_side = false;
}

void description::set_like_old_side(int buffer) {
  numeric_output(buffer).like_old_side = true;
  buffers[buffer].allowed.reset();
}

void description::set_own_check(int buffer, abi::step check) {
  own_checks[buffer] = own(check);
  buffers.at(buffer).has_own_check = true;
}

void description::set_flops(double count) {
  if (!std::isfinite(count) || count < 0) { reject("it declares {} flops", count); }
  flops = count;
}

void description::add_generator(int buffer, abi::step generator) {
  generators.emplace_back(buffer, own(generator));
  if (buffer != abi::no_buffer) {
    buffers.at(buffer).generated = true;
  } else if (!std::exchange(has_whole_generator_, true)) {
    for (auto& one : buffers) { one.generated = true; }
  }
}

void description::set_reference(abi::step step) {
  if (std::exchange(reference, own(step))) { reject("it declares two references"); }
}

int description::add_variant(abi::text name) {
  std::string text(name.data, name.size);
  if (text.empty()) { reject("a variant has no name"); }
  if (std::ranges::count(variants, text, &declared_variant::name) > 0) {
    reject("two variants are named \"{}\"", text);
  }
  variants.push_back({std::move(text)});
  return static_cast<int>(variants.size()) - 1;
}

void description::set_step(int variant, abi::variant_stage stage, abi::step action) {
  variants.at(variant).steps.at(static_cast<std::size_t>(stage)) = own(action);
}

}  // namespace kduel
