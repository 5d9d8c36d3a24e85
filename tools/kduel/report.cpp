#include "common.hpp"

#include <kduel/base/console.hpp>
#include <kduel/result/file.hpp>

namespace kduel::cli {

exit_code report(const arguments& given) {
  const report_format format = format_of(given);
  check_output(given, given.files);
  const result stored = load_result(given.files.front());
  if (given.output.empty()) {
    print(render_report(stored, format, wants_colour()));
  } else {
    replace_file(given.output, render_report(stored, format, false));
  }
  return exit_code::fine;
}

}  // namespace kduel::cli
