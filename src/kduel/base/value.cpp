#include <kduel/base/value.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace kduel {

namespace {
template <class Number>
bool spells(std::string_view text, Number& number) {
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  return problem == std::errc{} && end == text.data() + text.size();
}
}  // namespace

value number_value(double number) {
  if (number == std::trunc(number) && number >= -0x1p63 && number < 0x1p63) {
    return static_cast<std::int64_t>(number);
  }
  return number;
}

std::optional<double> as_number(const value& given) {
  if (const auto* integer = std::get_if<std::int64_t>(&given)) { return static_cast<double>(*integer); }
  if (const auto* real = std::get_if<double>(&given)) { return *real; }
  return std::nullopt;
}

std::optional<value> parse_number(std::string_view text) {
  if (std::int64_t integer = 0; spells(text, integer)) { return integer; }
  if (double real = 0; spells(text, real) && std::isfinite(real)) { return number_value(real); }
  return std::nullopt;
}

std::string to_string(const value& given) {
  return std::visit([](const auto& held) { return fmt::to_string(held); }, given);
}

std::string to_string(const named_values& values) {
  std::string text;
  for (const auto& [name, given] : values) { text += (text.empty() ? "" : " ") + name + "=" + to_string(given); }
  return text;
}

const value* find_value(const named_values& values, std::string_view name) {
  const auto found = std::ranges::find(values, name, &named_values::value_type::first);
  return found == values.end() ? nullptr : &found->second;
}

void set_value(named_values& values, std::string_view name, value given) {
  const auto found = std::ranges::find(values, name, &named_values::value_type::first);
  if (found == values.end()) {
    values.emplace_back(name, std::move(given));
  } else {
    found->second = std::move(given);
  }
}

std::string identity_of(named_values values) {
  std::ranges::sort(values, {}, &named_values::value_type::first);
  std::string identity;
  for (const auto& [name, given] : values) {
    const std::string text = to_string(given);
    fmt::format_to(std::back_inserter(identity), "{}:{}{}:{}", name.size(), name, text.size(), text);
  }
  return identity;
}

}  // namespace kduel
