#include <kduel/result/import/foreign.hpp>

#include <cmath>

namespace kduel {

namespace foreign {

const json& member(const json& object, const char* name) {
  static const json absent;
  const auto found = object.find(name);
  return found == object.end() ? absent : *found;
}

std::string text_at(const json& object, const char* name) {
  const json& found = member(object, name);
  return found.is_string() ? found.get_ref<const std::string&>() : std::string();
}

std::optional<value> number_at(const json& object, const char* name) {
  const json& found = member(object, name);
  return found.is_number() ? found.get<value>() : parse_number(text_at(object, name));
}

double figure_at(const json& object, const char* name) {
  return as_number(number_at(object, name).value_or(0.0)).value_or(0);
}

std::optional<moments> stated_moments(double mean_s, double deviation_s, double count) {
  if (mean_s <= 0) { return std::nullopt; }
  const bool has_spread = deviation_s > 0 && count >= 2 && count < 1e15;
  return has_spread ? moments{mean_s, deviation_s, static_cast<std::size_t>(count)} : moments{mean_s, 0, 1};
}

const json::array_t& list_at(const json& object, const char* name) {
  static const json::array_t empty;
  const json& found = member(object, name);
  if (found.is_null()) { return empty; }
  if (!found.is_array()) { fail_input("\"{}\" is not a list", name); }
  return found.get_ref<const json::array_t&>();
}

side_result unmeasured_side(std::string_view label, side_status status, std::string_view message) {
  side_result side;
  side.label = side.variant = label;
  side.status = status;
  side.message = message;
  return side;
}

side_result measured_side(std::string_view label, std::optional<double> seconds) {
  if (!seconds || !std::isfinite(*seconds) || *seconds <= 0) {
    return unmeasured_side(label, side_status::error, "the file holds no positive, finite time for it");
  }
  side_result side = unmeasured_side(label, side_status::ok, "");
  side.median_s = seconds;
  return side;
}

}  // namespace foreign

namespace {
constexpr std::string_view formats_read = "kduel reads its own results, NVBench JSON and Google Benchmark JSON";

/// Google Benchmark writes bare NaN and Infinity, which are not JSON. Each becomes an empty list of the same length,
/// so that it reads as no number and a syntax error keeps its column.
std::string without_non_finite(std::string_view text) {
  constexpr std::array<std::string_view, 8> words{"NaN", "-NaN", "nan", "-nan", "Infinity", "-Infinity", "inf", "-inf"};
  std::string mended(text);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i) { i += text[i] == '\\' ? 1 : 0; }
    } else if (text[i] == ':') {
      const std::size_t start = std::min(text.find_first_not_of(" \t\r\n", i + 1), text.size());
      for (const auto word : words) {
        if (text.substr(start).starts_with(word)) {
          mended.replace(start, word.size(), "[]" + std::string(word.size() - 2, ' '));
        }
      }
    }
  }
  return mended;
}

json parse_foreign(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) { fail_input("it is UTF-16; save it as UTF-8"); }
  try {
    return parse_json(without_non_finite(text));
  } catch (const json::parse_error& problem) {
    const std::string_view cause = problem.what();
    fail_input("{} ({})", printable(cause.substr(cause.find("] ") + 2, 200)), formats_read);
  }
}

result import_document(const json& document, const fs::path& path) {
  using foreign::member;
  if (document.contains("benchmarks")) {
    if (member(document, "context").is_object()) { return foreign::import_google_benchmark(document); }
    if (member(document, "meta").is_object() || document.contains("devices")) {
      return foreign::import_nvbench(document, path);
    }
  }
  fail_input("it is in no known format; {}", formats_read);
}
}  // namespace

result import_result(std::string_view text, const fs::path& path) {
  result whole = import_document(parse_foreign(text), path);
  for (auto& one : whole.cases) { one.launches_uncounted = true; }
  return whole;
}

}  // namespace kduel
