#include <kduel/run/worker/description.hpp>

#include <kduel/check/compare.hpp>

#include <algorithm>
#include <cmath>

namespace kduel {

namespace {
template <class... Arguments>
[[noreturn]] void reject(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw std::invalid_argument(fmt::format(format, std::forward<Arguments>(arguments)...));
}

declared_step own(abi::step step) { return {std::shared_ptr<void>(step.object, step.destroy), step.call, step.where}; }

bool on_device(const declared_step& step) { return step && step.where == abi::place::device; }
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

int description::buffer_named(std::string_view name) const {
  const auto found = std::ranges::find(buffers, name, &declared_buffer::name);
  return found == buffers.end() ? abi::no_buffer : static_cast<int>(found - buffers.begin());
}

const declared_variant& description::variant_named(std::string_view name) const {
  const auto found = std::ranges::find(variants, name, &declared_variant::name);
  if (found == variants.end()) { reject("the workload declared variant \"{}\" once, and not again", name); }
  return *found;
}

bool description::is_generated(int buffer) const {
  return std::ranges::any_of(generators,
                             [=](const auto& one) { return one.first == buffer || one.first == abi::no_buffer; });
}

int description::leader_of(int buffer) const {
  const int leader = buffers.at(buffer).leader;
  return leader == abi::no_buffer ? buffer : leader_of(leader);
}

case_outline description::outline() const {
  if (std::ranges::none_of(buffers, &declared_buffer::is_output)) {
    reject("it declares no output, so nothing can be checked");
  }
  if (variants.empty()) { reject("it declares no variant"); }
  case_outline outlined;
  outlined.device_exam =
      on_device(reference) || std::ranges::any_of(generators, on_device, &std::pair<int, declared_step>::second);
  for (const auto& variant : variants) {
    outlined.variants.push_back(variant.name);
    if (std::ranges::any_of(variant.steps, on_device)) { outlined.device_variants.push_back(variant.name); }
  }
  for (const auto& buffer : buffers) {
    constexpr std::array roles{"input", "output", "in-place buffer"};
    const std::string type = describe_type(buffer.type);
    outlined.buffers.push_back(
        {buffer.name, fmt::format("{} of {} {}", roles.at(static_cast<int>(buffer.role)), buffer.count, type), type,
         buffer.count, buffer.is_input(), is_generated(static_cast<int>(outlined.buffers.size()))});
  }
  return outlined;
}

int description::add_buffer(abi::text name, abi::buffer_role role, abi::element_type type, std::size_t count) {
  std::string text(name.data, name.size);
  if (buffer_named(text) != abi::no_buffer) { reject("two buffers are named \"{}\"", text); }
  if (count > (std::size_t{1} << 60U) / type.size) {
    reject("buffer \"{}\" has {} elements", text, static_cast<std::int64_t>(count));
  }
  buffers.push_back({std::move(text), role, type, count});
  return static_cast<int>(buffers.size()) - 1;
}

void description::set_length(int buffer, int length_buffer) {
  if (buffers.at(length_buffer).count == 0) {
    reject("\"{}\" is to hold a length, but is empty", buffers[length_buffer].name);
  }
  buffers.at(leader_of(buffer)).length = length_buffer;
}

void description::set_any_order(int buffer) { buffers.at(leader_of(buffer)).any_order = true; }

void description::set_rows_of(int buffer, int leader) {
  declared_buffer& column = buffers.at(buffer);
  declared_buffer& first = buffers.at(leader_of(leader));
  if (&first == &column || first.count != column.count) {
    reject(R"("{}" can share the rows only of another output of its own size, not of "{}")", column.name, first.name);
  }
  column.leader = leader;
  first.any_order = first.any_order || column.any_order;
  if (first.length == abi::no_buffer) { first.length = column.length; }
}

void description::set_tolerance(int buffer, double relative, double absolute) {
  declared_buffer& output = buffers.at(buffer);
  if (output.type.kind == abi::element_kind::bytes || !std::isfinite(relative + absolute) || relative < 0 ||
      absolute < 0) {
    reject("\"{}\" can have only a finite tolerance of zero or more, and only if it holds numbers", output.name);
  }
  output.allowed = tolerance{relative, absolute};
}

void description::add_generator(int buffer, abi::step generator) { generators.emplace_back(buffer, own(generator)); }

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
