#include <kduel/report/report.hpp>

#include <kduel/report/formats.hpp>

namespace kduel {

std::string render_report(const result& reported, report_format format, bool colour) {
  if (format != report_format::table) { fail_input("there is no {} report yet", name_of(format)); }
  return report::render_terminal(reported, colour);
}

}  // namespace kduel
