#include <kduel/sweep/axis_type.hpp>

#include <kduel/base/failure.hpp>

namespace kduel {

value axis_type::accept(const value& given) const {
  std::string text = to_string(given);
  if (optional && text == "auto") { return text; }
  const auto number = parse_number(trim(text));
  switch (kind) {
    case axis_kind::macro: return number && to_string(*number) == text ? *number : given;
    case axis_kind::string:
      if (!choices.empty() && !contains(choices, text)) { fail_input("{}", unknown_name(name, text, choices)); }
      return text;
    case axis_kind::boolean:
      if (text != "true" && text != "false") { fail_input("axis \"{}\" takes true or false, not {}", name, text); }
      return text == "true";
    case axis_kind::integer:
    case axis_kind::real: break;
  }
  if (!number) { fail_input(R"(axis "{}" takes a number, not "{}")", name, text); }
  const double size = *as_number(*number);
  if (size < least) {
    fail_input("axis \"{}\" must be at least {}, not {}", name, to_string(number_value(least)), text);
  }
  if (size > most) { fail_input("axis \"{}\" must be at most {}, not {}", name, to_string(number_value(most)), text); }
  if (kind == axis_kind::integer && !std::holds_alternative<std::int64_t>(*number)) {
    fail_input("axis \"{}\" takes a whole number{}, not {}", name, size >= 0x1p63 ? " below 2^63" : "", text);
  }
  return *number;
}

}  // namespace kduel
