#include <kduel/report/report.hpp>

#include <kduel/report/formats.hpp>

namespace kduel {

std::string render_report(const result& reported, report_format format, bool colour) {
  switch (format) {
    case report_format::md: return report::render_markdown(reported);
    case report_format::html: return report::render_html(reported);
    case report_format::csv: return report::render_csv(reported);
    case report_format::junit: return report::render_junit(reported);
    case report_format::table: break;
  }
  return report::render_terminal(reported, colour);
}

}  // namespace kduel
