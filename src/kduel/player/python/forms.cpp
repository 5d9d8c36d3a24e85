#include <kduel/player/python/forms.hpp>

#include <kduel/check/element.hpp>
#include <kduel/player/python/array.hpp>

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace kduel::python {

namespace {
std::vector<std::int64_t> contiguous_strides(const array_form& form) {
  std::vector<std::int64_t> strides(form.shape.size());
  std::exclusive_scan(form.shape.rbegin(), form.shape.rend(), strides.rbegin(),
                      static_cast<std::int64_t>(form.type.size), std::multiplies());
  return strides;
}
}  // namespace

abi::element_type type_named(std::string_view name) {
  using enum abi::element_kind;
  static const auto known = [] {
    std::map<std::string, abi::element_type, std::less<>> types{{"bool", {unsigned_integer, 1}},
                                                                {"bfloat16", {bfloat16, 2}},
                                                                {"float8_e4m3fn", {e4m3, 1}},
                                                                {"float8_e5m2", {e5m2, 1}},
                                                                {"float8_e8m0fnu", {e8m0, 1}}};
    for (const std::size_t size : {1, 2, 4, 8}) {
      types[fmt::format("int{}", 8 * size)] = {signed_integer, size};
      types[fmt::format("uint{}", 8 * size)] = {unsigned_integer, size};
      if (size == 1) { continue; }
      types[fmt::format("float{}", 8 * size)] = {floating, size};
      types[fmt::format("complex{}", 16 * size)] = {floating, 2 * size, 2, true};
    }
    return types;
  }();
  const auto found = known.find(name);
  if (found == known.end()) {
    throw std::runtime_error(fmt::format("kduel does not know the type {}; view such an array as integers", name));
  }
  return found->second;
}

bool is_floating(abi::element_type type) {
  return type.kind != abi::element_kind::signed_integer && type.kind != abi::element_kind::unsigned_integer;
}

std::size_t elements_in(const array_form& form) {
  return std::reduce(form.shape.begin(), form.shape.end(), std::int64_t{1}, std::multiplies());
}

bool is_contiguous(const array_form& form) {
  const auto wanted = contiguous_strides(form);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (form.shape[i] > 1 && form.strides[i] != wanted[i]) { return false; }
  }
  return form.offset == 0;
}

buffer_outline input_outline(std::string name, array_form form, std::uintptr_t address) {
  std::size_t before = 0;
  std::size_t after = 0;
  if (elements_in(form) > 0) {
    after = form.type.size;
    for (std::size_t i = 0; i < form.shape.size(); ++i) {
      (form.strides[i] < 0 ? before : after) += std::abs(form.strides[i]) * (form.shape[i] - 1);
    }
    // A GPU's allocators align what they give, so the rest is the user's doing. On the host it is chance.
    if (form.where == abi::place::device) { before += (address - before) % buffer_alignment; }
  }
  form.offset = before;
  const std::size_t count = (before + after + form.type.size - 1) / form.type.size;
  return {.name = std::move(name), .type = form.type, .count = count, .array = std::move(form)};
}

call_layout with_returned(call_layout layout, std::span<const array_form> forms) {
  std::erase_if(layout.buffers, std::mem_fn(&buffer_outline::is_returned));
  for (std::size_t i = 0; i < forms.size(); ++i) {
    std::string name = forms.size() == 1 ? "output" : fmt::format("output{}", i);
    while (std::ranges::count(layout.buffers, name, &buffer_outline::name) > 0) { name += '_'; }
    array_form form = forms[i];
    form.strides = contiguous_strides(form);
    layout.buffers.push_back(
        {.name = name, .role = abi::buffer_role::output, .type = form.type, .count = elements_in(form), .array = form});
  }
  return layout;
}

std::string form_mismatch(std::span<const array_form> given, const call_layout& layout) {
  const std::span wanted(std::ranges::find_if(layout.buffers, &buffer_outline::is_returned), layout.buffers.end());
  if (given.size() != wanted.size()) {
    return fmt::format("it returned {} array{}, expected {}", given.size(), given.size() == 1 ? "" : "s",
                       wanted.size());
  }
  for (std::size_t i = 0; i < given.size(); ++i) {
    const array_form& right = wanted[i].array.value();
    if (given[i].shape != right.shape) {
      return fmt::format("{} has the shape ({}), expected ({})", wanted[i].name, fmt::join(given[i].shape, ", "),
                         fmt::join(right.shape, ", "));
    }
    if (given[i].type != right.type && !(layout.has_reference && widens_to(given[i].type, right.type))) {
      return fmt::format("{} holds {}, expected {}", wanted[i].name, describe_type(given[i].type),
                         describe_type(right.type));
    }
  }
  return {};
}

}  // namespace kduel::python
