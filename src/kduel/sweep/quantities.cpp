#include <kduel/sweep/quantities.hpp>

#include <kduel/sweep/sweep.hpp>

namespace kduel {

namespace {
std::optional<double> number_before(std::string_view text, std::string_view unit) {
  text = trim(text);
  if (!text.ends_with(unit)) { return std::nullopt; }
  const auto number = parse_number(trim(text.substr(0, text.size() - unit.size())));
  return number ? as_number(*number) : std::nullopt;
}

std::optional<std::int64_t> whole_number(std::string_view text) {
  const auto number = parse_number(trim(text));
  if (!number || !std::holds_alternative<std::int64_t>(*number)) { return std::nullopt; }
  return std::get<std::int64_t>(*number);
}
}  // namespace

double parse_percentage(const value& given) {
  const auto percent = number_before(to_string(given), "%");
  if (!percent || *percent < 0) {
    fail_input(R"(expected a percentage with its sign, such as "2%" or "0.5%", not {})", to_string(given));
  }
  return *percent / 100;
}

double parse_threshold(const value& given) {
  const double threshold = parse_percentage(given);
  if (threshold < 1e-4 || threshold > 10) {
    fail_input("a threshold must be from 0.01% to 1000%, not {}", to_string(given));
  }
  return threshold;
}

double parse_seconds(const value& given) {
  const std::string text = to_string(given);
  const auto seconds = number_before(text, text.ends_with('s') ? "s" : "");
  if (!seconds || *seconds <= 0 || *seconds > 1e6) {
    fail_input("expected a number of seconds above 0 and up to 1000000, not {}", text);
  }
  return *seconds;
}

std::uint64_t parse_seed(const value& given) {
  const auto seed = whole_number(to_string(given));
  if (!seed || *seed < 0) { fail_input("a seed is a whole number from 0 to 2^63 - 1, not {}", to_string(given)); }
  return *seed;
}

shard parse_shard(std::string_view text) {
  const std::size_t slash = text.find('/');
  const auto index = whole_number(text.substr(0, slash));
  const auto count = slash == std::string_view::npos ? std::nullopt : whole_number(text.substr(slash + 1));
  if (!index || !count || *index < 1 || *index > *count || *count > static_cast<std::int64_t>(max_cases)) {
    fail_input("expected I/N with I from 1 to N, such as 2/4, not {}", text);
  }
  return {static_cast<int>(*index), static_cast<int>(*count)};
}

}  // namespace kduel
