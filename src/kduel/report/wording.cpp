#include <kduel/report/wording.hpp>

#include <kduel/base/value.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace kduel::report {

namespace {
struct character {
  char32_t code = 0;
  std::size_t bytes = 1;
  bool valid = true;
};

character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
  if (bytes == 0) { return {lead}; }
  const character stray{lead, 1, false};
  if (bytes == 1 || bytes > 4 || bytes > text.size()) { return stray; }
  char32_t code = lead & (0x7fU >> bytes);
  for (const unsigned char next : text.substr(1, bytes - 1)) {
    if ((next & 0xc0U) != 0x80) { return stray; }
    code = code << 6U | (next & 0x3fU);
  }
  const char32_t least = bytes == 2 ? 0x80 : bytes == 3 ? 0x800 : 0x10000;
  const bool surrogate = code >= 0xd800 && code < 0xe000;
  return code < least || code > 0x10ffff || surrogate ? stray : character{code, bytes};
}

/// Line separators, overrides of the writing direction, and the two code points that XML bars.
bool is_disruptive(char32_t code) {
  return (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

std::size_t columns_of(char32_t code) {
  const bool narrow = code < 0x1100 || (code >= 0x1200 && code < 0x2300) || code == 0xfffd;
  return narrow ? 1 : 2;
}
}  // namespace

std::optional<double> ratio_of(std::optional<double> top, std::optional<double> bottom) {
  if (!(top > 0.0 && bottom > 0.0) || !std::isnormal(*top / *bottom)) { return std::nullopt; }
  return *top / *bottom;
}

std::string figure_text(std::optional<double> figure, int digits, std::string_view unit) {
  if (!figure || !std::isfinite(*figure)) { return no_figure; }
  const double size = std::abs(*figure);
  if (size >= 1e9 || (size > 0 && size < std::pow(0.1, digits))) { return fmt::format("{:.1e}{}", *figure, unit); }
  const int whole_digits = size < 10 ? 1 : static_cast<int>(std::log10(size)) + 1;
  return fmt::format("{:.{}f}{}", *figure, std::max(0, digits - whole_digits), unit);
}

std::string interval_text(const std::optional<interval>& speedups) {
  return speedups ? figure_text(speedups->low, 4) + "-" + figure_text(speedups->high, 4) : no_figure;
}

std::string time_text(std::optional<double> seconds) {
  if (!seconds) { return no_figure; }
  double time = *seconds * 1e9;
  for (const char* unit : {" ns", " us", " ms"}) {
    if (time < 999.5) { return figure_text(time, 3, unit); }
    time /= 1000;
  }
  return figure_text(seconds, 3, " s");
}

std::string count_text(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string list_text(strings items, std::size_t most) {
  if (items.size() <= most) { return join(items, ", "); }
  const std::size_t more = items.size() - most;
  items.resize(most);
  return fmt::format("{} and {} more", join(items, ", "), more);
}

std::string opcodes_text(const std::map<std::string, std::int64_t>& opcodes) {
  return to_string(named_values(opcodes.begin(), opcodes.end()));
}

std::string plain(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c >= ' ' && c < 0x7f; })) { return std::string(text); }
  std::string valid;
  while (!text.empty()) {
    const auto [code, bytes, is_valid] = first_character(text);
    if (!is_valid) {
      valid += fmt::format("\\x{:02x}", static_cast<unsigned>(code));
    } else if (is_disruptive(code)) {
      valid += fmt::format("\\u{:04x}", static_cast<unsigned>(code));
    } else {
      valid += code == '\n' || code == '\t' ? " " : text.substr(0, bytes);
    }
    text.remove_prefix(bytes);
  }
  return printable(valid);
}

std::string markup_text(std::string_view text) {
  std::string escaped;
  for (const char c : plain(text)) {
    switch (c) {
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '&': escaped += "&amp;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const character next = first_character(text);
    width += columns_of(next.code);
    text.remove_prefix(next.bytes);
  }
  return width;
}

std::string_view start_of(std::string_view text, std::size_t width) {
  std::size_t end = 0;
  while (end < text.size()) {
    const character next = first_character(text.substr(end));
    if (columns_of(next.code) > width) { break; }
    width -= columns_of(next.code);
    end += next.bytes;
  }
  return text.substr(0, end);
}

std::string clipped(std::string_view text, std::size_t width) {
  std::string shown = plain(text);
  if (shown.size() <= width || width_of(shown) <= width) { return shown; }
  return std::string(start_of(shown, width - 3)) + "...";
}

}  // namespace kduel::report
