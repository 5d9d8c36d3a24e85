// `kduel tune`: the fastest right values of some axes.
#include "common.hpp"

#include <kduel/drive/tuning.hpp>

namespace kduel::cli {

exit_code tune(const arguments& given) {
  const report_format format = format_of(given);
  check_output(given, given.files);
  catch_interrupts();
  const session_options options = session_options_of(given);
  result whole = kduel::tune(options, sweeps_of(options).front());
  journal(given.output, false, whole).finish(whole, judge(whole).code);
  return conclude(whole, format);
}

}  // namespace kduel::cli
