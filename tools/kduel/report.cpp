#include "common.hpp"

#include <kduel/result/file.hpp>

namespace kduel::cli {

exit_code report(const arguments& given) {
  const report_format format = format_of(given);
  check_output(given, given.files);
  const result stored = load_result(given.files.front());
  deliver(given, [&](bool colour) { return render_report(stored, format, colour); });
  return exit_code::fine;
}

}  // namespace kduel::cli
