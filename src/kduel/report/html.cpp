// The report as one page. The tables are written here, and the script in page/ draws the charts from the data.
#include <kduel/report/formats.hpp>

#include <kduel/report/document.hpp>
#include <kduel/report/page_data.hpp>
#include <kduel/report/wording.hpp>

#include <kduel_page.hpp>

#include <algorithm>
#include <numeric>

namespace kduel::report {

namespace {
constexpr detail_limits much_detail{.kernel_rows = 2'000, .breakdowns = 20, .explains_gains = true};

/// The policy keeps the page from reaching any other file or host.
constexpr std::string_view frame = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>kduel: {0}</title>
<style>
{1}</style>
<script>document.documentElement.className = "loading";</script>
</head>
<body>
<header class="{2}"><h1>{0}</h1>{6}</header>
{3}<script id="data" type="application/json">{4}</script>
<script>
{5}</script>
</body>
</html>
)";

void add_element(std::string& page, std::string_view tag, const phrase& content,
                 column_kind kind = column_kind::figure) {
  page.append("<").append(tag);
  if (kind != column_kind::figure || content.tone != tone::normal) {
    page.append(" class=\"").append(name_of(kind)).append(" ").append(name_of(content.tone)).append("\"");
  }
  std::string text = markup_text(content.text);
  if (!content.in_full.empty()) {
    text = fmt::format("<details><summary>{}</summary> <code>{}</code></details>", text, markup_text(content.in_full));
  }
  page.append(">").append(text).append("</").append(tag).append(">");
}

/// The verdict and the speedup lead, so that no number of axes can push them out of sight.
std::vector<std::size_t> column_order(const section& part) {
  std::vector<std::size_t> order(part.columns.size());
  std::iota(order.begin(), order.end(), 0);
  for (const char* leading : {"speedup", "verdict"}) {
    std::ranges::stable_partition(order, [&](std::size_t at) {
      return part.columns[at].kind != column_kind::key && part.columns[at].name == leading;
    });
  }
  return order;
}

void add_table(std::string& page, const section& part) {
  const std::vector<std::size_t> order = column_order(part);
  page += "<div class=\"scroll\"><table><thead><tr>";
  for (const std::size_t at : order) { add_element(page, "th", {part.columns[at].name}, part.columns[at].kind); }
  page += "</tr></thead><tbody>\n";
  for (const auto& one : part.rows) {
    page += one.case_index ? fmt::format("<tr data-case=\"{}\">", *one.case_index) : "<tr>";
    for (const std::size_t at : order) { add_element(page, "td", one.cells[at], part.columns[at].kind); }
    page += "</tr>\n";
  }
  page += "</tbody></table></div>";
}

std::string list_element(const std::vector<phrase>& lines) {
  std::string items;
  for (const auto& line : lines) { add_element(items, "li", line); }
  return items.empty() ? "" : "<ul>" + items + "</ul>";
}

void add_sections(std::string& page, const sections& parts) {
  for (const auto& part : parts) {
    page += "<section>";
    add_element(page, "h2", {part.title.empty() ? "Times" : part.title});
    if (!part.rows.empty()) { add_table(page, part); }
    page += list_element(part.lines) + "</section>\n";
  }
}
}  // namespace

std::string render_html(const result& reported) {
  const std::vector<group> groups = groups_of(reported);
  document whole = document_of(reported, groups, much_detail);
  for (auto& part : whole.timings) { std::ranges::stable_sort(part.rows, std::greater{}, &table_row::concern); }
  std::string body;
  add_sections(body, whole.problems);
  add_sections(body, whole.overall);
  add_sections(body, whole.timings);
  body += "<section id=\"explorer\" hidden></section>\n";
  for (const sections* parts : {&whole.findings, &whole.builds, &whole.about}) { add_sections(body, *parts); }
  if (!reported.command.empty()) {
    body += "<section><h2>To repeat it</h2><pre>" + markup_text(reported.command) + "</pre></section>\n";
  }
  return fmt::format(frame, markup_text(whole.verdict.text), page_style, name_of(whole.verdict.tone), body,
                     page_data(reported, groups), page_script, list_element(summary_section(reported, groups).lines));
}

std::string render_html(const document& whole, const std::string& charts) {
  std::string body;
  add_sections(body, whole.problems);
  add_sections(body, whole.overall);
  body += charts + "<section id=\"explorer\" hidden></section>\n";
  add_sections(body, whole.timings);
  for (const sections* parts : {&whole.findings, &whole.about}) { add_sections(body, *parts); }
  return fmt::format(frame, markup_text(whole.verdict.text), page_style, name_of(whole.verdict.tone), body,
                     page_data({}, {}), page_script, "");
}

}  // namespace kduel::report
