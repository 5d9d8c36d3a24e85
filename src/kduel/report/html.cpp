// The report as one page. The tables are written here, and the script in page/ draws the charts from the data.
#include <kduel/report/formats.hpp>

#include <kduel/report/document.hpp>
#include <kduel/report/page_data.hpp>
#include <kduel/report/wording.hpp>

#include <kduel_page.hpp>

namespace kduel::report {

namespace {
constexpr std::size_t many_kernel_rows = 2'000;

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
</head>
<body>
<h1 class="{2}">{0}</h1>
{3}<script id="data" type="application/json">{4}</script>
<script>
{5}</script>
</body>
</html>
)";

void add_element(std::string& page, std::string_view tag, std::string_view text, tone stress,
                 column_kind kind = column_kind::figure) {
  page.append("<").append(tag);
  if (kind != column_kind::figure || stress != tone::normal) {
    page.append(" class=\"").append(name_of(kind)).append(" ").append(name_of(stress)).append("\"");
  }
  page.append(">").append(markup_text(text)).append("</").append(tag).append(">");
}

void add_table(std::string& page, const section& part) {
  page += "<div class=\"scroll\"><table><thead><tr>";
  for (const auto& one : part.columns) { add_element(page, "th", one.name, tone::normal, one.kind); }
  page += "</tr></thead><tbody>\n";
  for (const auto& one : part.rows) {
    page += one.case_index ? fmt::format("<tr data-case=\"{}\">", *one.case_index) : "<tr>";
    for (std::size_t at = 0; at < one.cells.size(); ++at) {
      add_element(page, "td", one.cells[at].text, one.cells[at].tone, part.columns[at].kind);
    }
    page += "</tr>\n";
  }
  page += "</tbody></table></div>";
}

void add_sections(std::string& page, const sections& parts) {
  for (const auto& part : parts) {
    page += "<section>";
    add_element(page, "h2", part.title.empty() ? "Times" : part.title, tone::normal);
    if (!part.rows.empty()) { add_table(page, part); }
    if (!part.lines.empty()) {
      page += "<ul class=\"scroll\">";
      for (const auto& line : part.lines) { add_element(page, "li", line.text, line.tone); }
      page += "</ul>";
    }
    page += "</section>\n";
  }
}
}  // namespace

std::string render_html(const result& reported) {
  const std::vector<group> groups = groups_of(reported);
  const document whole = document_of(reported, groups, many_kernel_rows);
  std::string body;
  add_sections(body, whole.problems);
  add_sections(body, whole.overall);
  body += "<section id=\"explorer\" hidden></section>\n";
  for (const sections* parts : {&whole.timings, &whole.findings, &whole.builds, &whole.about}) {
    add_sections(body, *parts);
  }
  if (!reported.command.empty()) {
    body += "<section><h2>To repeat it</h2><pre>" + markup_text(reported.command) + "</pre></section>\n";
  }
  return fmt::format(frame, markup_text(whole.verdict.text), page_style, name_of(whole.verdict.tone), body,
                     page_data(reported, groups), page_script);
}

}  // namespace kduel::report
