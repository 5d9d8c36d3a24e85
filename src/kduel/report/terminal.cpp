// The report for a terminal of 100 columns.
#include <kduel/report/formats.hpp>

#include <kduel/report/document.hpp>
#include <kduel/report/wording.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

namespace kduel::report {

namespace {
constexpr std::size_t page_width = 100;
constexpr std::size_t gap = 2;  // before each column, so also the indent of a table
constexpr std::size_t widest_figure = 40;
constexpr std::size_t widest_keys = 48;  // of a table that is cut into bands
constexpr std::size_t narrowest_prose = 30;

constexpr std::string_view bold = "1";
std::string_view style_of(tone given) { return std::array{"", "2", "32", "33", "31"}[static_cast<std::size_t>(given)]; }

using places = std::vector<std::size_t>;

class screen {
 public:
  explicit screen(bool colour) : colour_(colour) {}

  /// Goes on from `from` if the line has not passed it, and breaks at spaces where it can.
  void paragraph(std::string_view raw, std::string_view style, std::size_t from, std::size_t hanging) {
    const std::string whole = plain(raw);
    std::string_view rest = whole;
    if (column_ > from) { end_line(); }
    for (std::size_t indent = from; !rest.empty(); indent = from + hanging) {
      std::string_view line = start_of(rest, page_width - indent);
      if (line.size() < rest.size() && rest[line.size()] != ' ') { line = line.substr(0, line.rfind(' ')); }
      put(line, style, indent);
      rest.remove_prefix(std::min(rest.find_first_not_of(' ', line.size()), rest.size()));
      end_line();
    }
  }

  void put(std::string_view text, std::string_view style, std::size_t from) {
    if (text.empty()) { return; }
    text_.append(from - column_, ' ');
    const bool styled = colour_ && !style.empty();
    if (styled) { text_.append("\x1b[").append(style).append("m"); }
    text_ += text;
    if (styled) { text_ += "\x1b[0m"; }
    column_ = from + width_of(text);
  }

  void end_line() {
    if (std::exchange(column_, 0) > 0) { text_ += '\n'; }
  }

  void blank_line() {
    if (!text_.empty()) { text_ += '\n'; }
  }

  std::string take() { return std::move(text_); }

 private:
  bool colour_;
  std::string text_;
  std::size_t column_ = 0;
};

/// Fits a table to the page without losing a key. Leading keys move to a line of their own, which is printed when they
/// change; if the rest is still too wide, it is cut into bands of columns.
class table_printer {
 public:
  table_printer(screen& out, const section& table) : out_(out), table_(table) {
    for (std::size_t at = 0; at < table.columns.size(); ++at) {
      std::size_t width = width_of(shown(at, table.columns[at].name));
      for (const auto& one : table.rows) { width = std::max(width, width_of(shown(at, one.cells[at].text))); }
      if (kind(at) == column_kind::prose) { width = std::min(width, narrowest_prose); }
      widths_.push_back(table.columns[at].is_aside ? 0 : gap + width);
      keys_ += kind(at) == column_kind::key ? 1 : 0;
    }
    const std::size_t figures = span(keys_, widths_.size());
    const std::size_t room = figures <= page_width ? page_width - figures : widest_keys;
    for (std::size_t used = span(0, keys_); used > room;) { used -= widths_[lifted_++]; }
  }

  void print() {
    places kept(keys_ - lifted_);
    std::iota(kept.begin(), kept.end(), lifted_);
    for (std::size_t next = keys_; next < widths_.size();) {
      if (next > keys_) { out_.blank_line(); }
      places band = kept;
      for (std::size_t used = span(lifted_, keys_); next < widths_.size() && used + widths_[next] <= page_width;) {
        used += widths_[next];
        band.push_back(next++);
      }
      print_band(band);
    }
  }

 private:
  [[nodiscard]] column_kind kind(std::size_t at) const { return table_.columns[at].kind; }

  [[nodiscard]] std::size_t span(std::size_t from, std::size_t to) const {
    return std::accumulate(widths_.begin() + from, widths_.begin() + to, std::size_t{0});
  }

  [[nodiscard]] std::string shown(std::size_t at, std::string_view text) const {
    return kind(at) == column_kind::key ? plain(text) : clipped(text, widest_figure);
  }

  void print_cells(const places& band, const std::vector<phrase>& cells) {
    std::size_t start = 0;
    for (const std::size_t at : band) {
      const std::string_view style = style_of(cells[at].tone);
      if (table_.columns[at].is_aside) {
        if (!cells[at].text.empty()) {
          out_.paragraph(table_.columns[at].name + " " + cells[at].text, style, 2 * gap, gap);
        }
      } else if (kind(at) == column_kind::prose) {
        // Long prose takes fewer lines below its row than beside it.
        const bool below = cells[at].text.size() > 3 * (page_width - start - gap);
        out_.paragraph(cells[at].text, style, below ? 2 * gap : start + gap, 0);
      } else {
        const std::string text = shown(at, cells[at].text);
        out_.put(text, style, start + (kind(at) == column_kind::figure ? widths_[at] - width_of(text) : gap));
      }
      start += widths_[at];
    }
    out_.end_line();
  }

  void print_band(const places& band) {
    std::vector<phrase> header;
    header.reserve(table_.columns.size());
    for (const auto& one : table_.columns) { header.push_back({one.is_aside ? "" : one.name, tone::quiet}); }
    print_cells(band, header);
    std::string last;
    for (const auto& one : table_.rows) {
      std::string lifted;
      for (std::size_t at = 0; at < lifted_; ++at) {
        lifted.append(at == 0 ? "" : " ").append(table_.columns[at].name).append("=").append(one.cells[at].text);
      }
      if (lifted != last) { out_.paragraph(lifted, "", 1, 2); }
      last = std::move(lifted);
      print_cells(band, one.cells);
    }
  }

  screen& out_;
  const section& table_;
  places widths_;  // with the gap
  std::size_t keys_ = 0;
  std::size_t lifted_ = 0;
};

void print(screen& out, const sections& parts) {
  for (const auto& part : parts) {
    out.blank_line();
    out.paragraph(part.title, bold, 0, gap);
    if (!part.rows.empty()) { table_printer(out, part).print(); }
    for (const auto& line : part.lines) { out.paragraph(line.text, style_of(line.tone), gap, gap); }
  }
}
}  // namespace

std::string render_terminal(const result& reported, bool colour) {
  return render_terminal(document_of(reported, groups_of(reported)), colour);
}

std::string render_terminal(const document& whole, bool colour) {
  screen out(colour);
  // What matters most comes last, where it stays on the screen.
  for (const sections* parts :
       {&whole.about, &whole.timings, &whole.builds, &whole.findings, &whole.overall, &whole.problems}) {
    print(out, *parts);
  }
  out.blank_line();
  out.paragraph(whole.verdict.text, fmt::format("{};{}", bold, style_of(whole.verdict.tone)), 0, gap);
  return out.take();
}

}  // namespace kduel::report
