#include "common.hpp"

#include <kduel/compile/toolchain.hpp>
#include <kduel/drive/build_cost.hpp>
#include <kduel/drive/environment.hpp>
#include <kduel/drive/sweeps.hpp>
#include <kduel/result/file.hpp>

#include <algorithm>

namespace kduel::cli {

namespace {
/// "90" and "sm_90" alike.
std::string checked_arch(const std::string& typed) {
  const std::string number = typed.starts_with("sm_") ? typed.substr(3) : typed;
  const std::size_t digits = std::min(number.find_first_not_of("0123456789"), number.size());
  if (digits < 2 || !contains({"", "a", "f"}, number.substr(digits))) {
    fail_input("--arch: expected a name such as sm_90, not {}", typed);
  }
  return "sm_" + number;
}

/// No module is loaded here, so a workload that the sweep does not name goes by its first file.
std::string workload_name(const matched_sweep& matched) {
  return matched.swept.workload.empty() ? anchor_of(matched.matchups.front().new_side.build).stem().string()
                                        : matched.swept.workload;
}
}  // namespace

exit_code build(const arguments& given) {
  const report_format format = format_of(given);
  const std::string arch = given.arch.empty() ? "" : checked_arch(given.arch);
  check_output(given, given.files);
  const axis_set chosen = chosen_axes(given);
  const auto sweeps = match_sweeps({given.files.begin(), given.files.end()}, revisions_of(given), chosen);
  strings macros;
  for (const auto& matched : sweeps) { std::ranges::copy(matched.swept.macro_axes, std::back_inserter(macros)); }
  for (const auto& axis : chosen.axes) {
    if (!contains(macros, axis.name)) { axis.where.refuse(unknown_name("macro axis", axis.name, macros)); }
  }

  catch_interrupts();
  locator places;
  std::vector<costed_unit> units;
  for (const auto& matched : sweeps) {
    std::ranges::move(costed_units(matched, line_up_unloaded(matched), workload_name(matched), places),
                      std::back_inserter(units));
  }
  result whole{.activity = activity::build,
               .command = describe_command(given.typed),
               .environment = describe_environment(sweeps.front(), places),
               .runs = {{unique_id()}},
               .notices = places.notices()};
  whole.environment.compiler = compiler_for(units.front().sides.back().build.spec).version;

  roster players;
  const auto target = [&] { return arch.empty() ? players.arch_of(0) : arch; };
  whole.builds = measure_builds(units, {target, given.repeats, given.jobs}, places.cache(), whole.notices);
  if (!given.output.empty()) { replace_file(given.output, serialize(whole)); }
  return conclude(whole, format);
}

}  // namespace kduel::cli
