// The value of an axis or a note.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace kduel {

/// A whole number is always held as an integer, so that 2e8 and 200000000 are one value.
using value = std::variant<std::int64_t, double, std::string, bool>;

/// In the order in which they were declared.
using named_values = std::vector<std::pair<std::string, value>>;

value number_value(double number);
std::optional<double> as_number(const value& given);

/// The number that the whole of `text` spells, if it spells a finite one.
std::optional<value> parse_number(std::string_view text);

std::string to_string(const value& given);

/// "a=1 b=x"
std::string to_string(const named_values& values);

const value* find_value(const named_values& values, std::string_view name);
void set_value(named_values& values, std::string_view name, value given);

/// Equal for the same names and values in any order, and for nothing else.
std::string identity_of(named_values values);

}  // namespace kduel
