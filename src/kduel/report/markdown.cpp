// The report for a pull request, in GitHub's Markdown.
#include <kduel/report/formats.hpp>

#include <kduel/report/document.hpp>
#include <kduel/report/wording.hpp>

#include <algorithm>

namespace kduel::report {

namespace {
constexpr std::size_t comment_limit = 65'536;  // GitHub's, in characters; bytes are never fewer
constexpr std::size_t longest_cell = 200;
constexpr std::size_t longest_line = 800;
constexpr std::size_t longest_command = 4'000;
constexpr std::size_t room_for_omission = 100;

bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

/// Whether `text[at]` would make a mention, a link, a reference or an emoji. GitHub finds those after it has undone
/// backslashes, so only a character in between stops them.
bool starts_link(std::string_view text, std::size_t at) {
  const bool after_word = at > 0 && is_word(text[at - 1]);
  const std::string_view rest = text.substr(at + 1);
  const std::string_view word = rest.substr(0, rest.find(' '));
  switch (text[at]) {
    case '@': return !after_word || word.find('.') != std::string_view::npos;
    case '#': return true;
    case ':': return word.starts_with('/') || (!after_word && !word.empty() && (at == 0 || text[at - 1] != ':'));
    case '.':
      return at >= 3 && std::ranges::all_of(text.substr(at - 3, 3), [](char c) { return c == 'w' || c == 'W'; });
    default: return false;
  }
}

std::string escaped(std::string_view raw, std::size_t longest) {
  const std::string text = clipped(trim(raw), longest);
  std::string safe;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool inside_word = at > 0 && is_word(text[at - 1]) && is_word(text[at + 1]);
    if (std::string_view("\\`*[]|~$#").find(c) != std::string_view::npos || (c == '_' && !inside_word)) {
      safe += '\\';
    }
    if (c == '<' || c == '>' || c == '&') {
      safe += markup_text({&c, 1});
    } else {
      safe += c;
    }
    if (starts_link(text, at)) { safe += "&#8203;"; }
  }
  return safe;
}

std::string row_text(const table_row& one) {
  std::string text = "|";
  for (const auto& cell : one.cells) {
    const char* stress = cell.tone >= tone::doubtful && !cell.text.empty() ? "**" : "";
    text.append(" ").append(stress).append(escaped(cell.text, longest_cell)).append(stress).append(" |");
  }
  return text + "\n";
}

std::string bullet_text(const phrase& line) {
  std::string text = escaped(line.text, longest_line);
  const std::size_t mark = text.find_first_not_of("0123456789");  // which could start a list within the list
  if (mark != std::string::npos && std::string_view("-+.)").find(text[mark]) != std::string_view::npos) {
    text.insert(mark, "\\");
  }
  return "- " + text + "\n";
}

std::string table_head(const section& part) {
  std::string names = "|";
  std::string rule = "|";
  for (const auto& one : part.columns) {
    names += " " + escaped(one.name, longest_cell) + " |";
    rule += one.kind == column_kind::figure ? "--:|" : "---|";
  }
  return names + "\n" + rule + "\n";
}

/// As much of `parts` as fits, worst first. What it takes comes off `budget`.
std::string fitted(const sections& parts, std::size_t& budget, std::size_t share, std::string_view noun = "row") {
  struct item {
    double priority;
    std::size_t part;
    const table_row* row;
    const phrase* line;
  };
  std::vector<item> items;
  for (std::size_t at = 0; at < parts.size(); ++at) {
    for (const auto& one : parts[at].rows) { items.push_back({one.priority, at, &one, nullptr}); }
    for (const auto& one : parts[at].lines) {
      items.push_back({one.tone >= tone::doubtful ? 1.0 : 0.0, at, nullptr, &one});
    }
  }
  std::ranges::stable_sort(items, std::greater{}, &item::priority);

  struct piece {
    std::string title, table, lines;
  };
  std::vector<piece> pieces;
  std::map<std::size_t, std::size_t> places;
  std::size_t room = std::min(budget, share);
  std::size_t taken = 0;
  for (; taken < items.size(); ++taken) {
    const item& next = items[taken];
    const section& part = parts[next.part];
    const auto [place, is_new] = places.try_emplace(next.part, pieces.size());
    piece& target = is_new ? pieces.emplace_back() : pieces[place->second];
    const std::string title = is_new && !part.title.empty() ? "\n### " + escaped(part.title, longest_line) + "\n" : "";
    std::string& body = next.row != nullptr ? target.table : target.lines;
    std::string text = body.empty() ? "\n" + (next.row != nullptr ? table_head(part) : "") : "";
    text += next.row != nullptr ? row_text(*next.row) : bullet_text(*next.line);
    if (title.size() + text.size() + room_for_omission > room) { break; }
    room -= title.size() + text.size();
    target.title += title;
    body += text;
  }
  std::string text;
  for (const auto& one : pieces) { text.append(one.title).append(one.table).append(one.lines); }
  if (taken < items.size()) {
    text += fmt::format("\n_{} left out. The HTML report has all._\n", count_text(items.size() - taken, noun));
  }
  budget -= text.size();
  return text;
}

std::string command_text(const std::string& command) {
  const std::string text = plain(command);
  if (text.empty()) { return ""; }
  if (text.size() > longest_command) { return "\nThe command that repeats this is in the result file.\n"; }
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) { fence += '`'; }
  return fmt::format("\nTo repeat it:\n\n{0}sh\n{1}\n{0}\n", fence, text);
}
}  // namespace

std::string render_markdown(const result& reported) {
  return render_markdown(document_of(reported, groups_of(reported), {.breakdowns = 3}), reported.command);
}

std::string render_markdown(const document& whole, const std::string& repeated_by) {
  const std::string verdict = "## " + escaped(whole.verdict.text, longest_line) + "\n";
  const std::string command = command_text(repeated_by);

  // The table gets what the others leave, which is at least a quarter.
  std::size_t budget = comment_limit - verdict.size() - command.size();
  const std::size_t eighth = budget / 8;
  const std::string about = fitted(whole.about, budget, eighth, "line");
  const std::string overall = fitted(whole.overall, budget, eighth / 2);
  const std::string problems = fitted(whole.problems, budget, eighth, "more problem");
  const std::string findings = fitted(whole.findings, budget, eighth, "more line");
  const std::string builds = fitted(whole.builds, budget, whole.timings.empty() ? budget : 5 * eighth / 2);
  const std::string timings = fitted(whole.timings, budget, budget);
  return verdict + timings + overall + problems + findings + builds + about + command;
}

}  // namespace kduel::report
