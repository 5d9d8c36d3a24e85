#include <kduel/base/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace kduel {

namespace {
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(to[j - 1]));
      const std::size_t replaced = diagonal + (same ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}
}  // namespace

strings split(std::string_view text, char separator) {
  strings parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::string join(const strings& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

bool contains(const strings& list, std::string_view wanted) { return std::ranges::find(list, wanted) != list.end(); }

std::string because(std::string_view why) { return why.empty() ? "" : fmt::format(": {}", why); }

std::string unknown_name(std::string_view kind, std::string_view name, const strings& known) {
  name = name.substr(0, 200);
  if (known.empty()) { return fmt::format("unknown {} \"{}\"; there is none to choose from", kind, name); }
  const auto& nearest = *std::ranges::min_element(known, {}, [&](const auto& k) { return edit_distance(name, k); });
  return fmt::format(R"(unknown {} "{}"; did you mean "{}"? (known: {}))", kind, name, nearest, join(known, ", "));
}

std::string printable(std::string_view text, bool keep_line_breaks) {
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    auto code = static_cast<unsigned char>(text[i]);
    const bool c1_control = code == 0xc2 && i + 1 < text.size() && static_cast<unsigned char>(text[i + 1]) < 0xa0;
    if (c1_control) { code = static_cast<unsigned char>(text[++i]); }
    const bool layout = keep_line_breaks && (code == '\n' || code == '\t');
    if (c1_control || code == 0x7f || (code < ' ' && !layout)) {
      shown += fmt::format("\\x{:02x}", code);
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string shell_words(const strings& arguments) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("%+,-./:=@_").find(static_cast<char>(c)) != std::string_view::npos;
  };
  strings words;
  for (const auto& argument : arguments) {
    if (!argument.empty() && std::ranges::all_of(argument, plain)) {
      words.push_back(argument);
      continue;
    }
    std::string quoted = "'";
    for (const char c : argument) { quoted += c == '\'' ? "'\\''" : std::string(1, c); }
    words.push_back(quoted + "'");
  }
  return join(words, " ");
}

strings split_shell_words(std::string_view words) {
  strings arguments{""};
  bool is_quoted = false;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at] == '\'') {
      is_quoted = !is_quoted;
    } else if (words[at] == ' ' && !is_quoted) {
      arguments.emplace_back();
    } else {
      at += words[at] == '\\' && !is_quoted && at + 1 < words.size() ? 1 : 0;
      arguments.back() += words[at];
    }
  }
  return arguments;
}

std::string bytes_text(double bytes) {
  if (bytes < 1000) { return fmt::format("{:.0f} B", bytes); }
  for (const char* unit : {"kB", "MB", "GB"}) {
    bytes /= 1000;
    if (bytes < 999.5) { return fmt::format("{:.3g} {}", bytes, unit); }
  }
  return fmt::format("{:.1f} TB", bytes / 1000);
}

}  // namespace kduel
