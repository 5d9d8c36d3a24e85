#include <kduel/player/python/output_rules.hpp>

#include <kduel/player/python/forms.hpp>

#include <algorithm>

namespace kduel::python {

namespace {
/// A position among the returned arrays, or the name of an argument that is changed in place.
int buffer_for(const json& output, description& declared) {
  const auto& buffers = declared.buffers;
  if (output.is_string()) {
    const buffer_outline& named = argument_named(declared, output);
    if (!named.is_output()) { throw std::runtime_error(fmt::format("{} is not named by in_place", named.name)); }
    return static_cast<int>(&named - buffers.data());
  }
  const auto first = std::ranges::find_if(buffers, &buffer_outline::is_returned) - buffers.begin();
  const auto position = output.get<std::int64_t>();
  if (position < 0 || position >= std::ssize(buffers) - first) {
    throw std::runtime_error(fmt::format("the workload speaks of output {}, but the outputs number {}, from 0",
                                         position, std::ssize(buffers) - first));
  }
  return static_cast<int>(first + position);
}

/// With none named, every floating-point output: indices beside them stay exact.
std::vector<int> buffers_for(const json& output, description& declared) {
  if (!output.is_null()) { return {buffer_for(output, declared)}; }
  std::vector<int> numbers;
  for (int i = 0; i < std::ssize(declared.buffers); ++i) {
    if (declared.buffers[i].is_output() && is_floating(declared.buffers[i].type)) { numbers.push_back(i); }
  }
  return numbers;
}

/// Makes each row of the array one element of its buffer, so that rows move whole.
void count_in_rows(buffer_outline& output) {
  const array_form& form = output.array.value();
  if (form.shape.empty() || !is_contiguous(form)) {
    throw std::runtime_error(fmt::format("{} must be a contiguous array for its rows to move", output.name));
  }
  output.count = elements_in(form) == 0 ? 0 : form.shape.front();
  if (const std::size_t row = output.count == 0 ? 1 : elements_in(form) / output.count; row > 1) {
    output.type = {form.type.kind, form.type.size * row, form.type.lanes * row};
  }
}
}  // namespace

buffer_outline& argument_named(description& declared, const std::string& name) {
  strings names;
  for (auto& buffer : declared.buffers) {
    if (buffer.is_input() && names.emplace_back(buffer.name) == name) { return buffer; }
  }
  throw std::runtime_error(unknown_name("array argument", name, names));
}

void apply_rules(const json& rules, description& declared,
                 const std::function<declared_step(int check, int buffer)>& own_check) {
  for (const json& one : rules) {
    const auto rule = one.at("rule").get<std::string>();
    for (const int buffer : buffers_for(one.at("output"), declared)) {
      if (rule == "within") {
        const json& allowed = one.at("allowed");
        declared.set_tolerance(buffer, allowed.at("relative"), allowed.at("absolute"), allowed.at("outliers"));
      } else if (rule == "like_old_side") {
        declared.set_like_old_side(buffer);
      } else if (rule == "accept") {
        declared.own_checks[buffer] = own_check(one.at("check"), buffer);
        declared.buffers[buffer].has_own_check = true;
      } else {
        count_in_rows(declared.buffers[buffer]);
        rule == "any_order" ? declared.set_any_order(buffer)
                            : declared.set_rows_of(buffer, buffer_for(one.at("first"), declared));
      }
    }
  }
}

}  // namespace kduel::python
