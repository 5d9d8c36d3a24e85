#include "common.hpp"

#include <kduel/base/console.hpp>
#include <kduel/drive/code.hpp>
#include <kduel/drive/sweeps.hpp>

namespace kduel::cli {

namespace {
std::string describe_axis(const axis_type& axis) {
  strings defaults;
  for (const auto& given : axis.defaults) { defaults.push_back(to_string(given)); }
  const std::string takes = axis.choices.empty() ? std::string(name_of(axis.kind)) : join(axis.choices, " | ");
  return fmt::format("    {:<16} {:<14} {}{}\n", axis.name, join(defaults, ", "), takes,
                     axis.optional ? " | auto" : "");
}

std::string describe_workload(const workload_type& workload, const side_code& code, roster& players) {
  // Variants are declared case by case; these are the ones at the default values.
  const case_outline outlined = players.outline(code, workload.name, {named_values{}}).front();
  const bool on_gpu = outlined.places.device ||
                      std::ranges::any_of(outlined.variants, [](const auto& one) { return one.places.device; });
  std::string text = fmt::format(
      "{} ({})\n  variants: {}\n", workload.name, on_gpu ? "GPU" : "host",
      outlined.variants.empty() ? "not known, since " + outlined.message : join(outlined.variant_names(), ", "));
  if (!workload.axes.empty()) { text += fmt::format("    {:<16} {:<14} {}\n", "axis", "default", "takes"); }
  for (const auto& axis : workload.axes) { text += describe_axis(axis); }
  return text + "\n";
}

std::string describe_devices(const device_list& found) {
  if (found.devices.empty()) { return fmt::format("devices: none ({})\n", found.why_none); }
  std::string text = fmt::format("devices ({}):\n", found.driver);
  for (const auto& device : found.devices) {
    text += fmt::format("  {}  {}, {}, {} MiB\n", &device - found.devices.data(), device.name, device.arch,
                        device.memory_bytes >> 20U);
  }
  return text;
}
}  // namespace

exit_code list(const arguments& given) {
  catch_interrupts();
  const auto sweeps = match_sweeps({given.files.begin(), given.files.end()}, {}, {});
  locator places;
  roster players;
  std::vector<std::shared_ptr<const side_code>> modules;
  for (const module_set built(sweeps, places, players, 0); const auto& module : built.all()) {
    if (!module.built.fault.empty()) { fail_unmeasured("{}", module.built.fault); }
    modules.push_back(module.code);
  }
  for (const auto& name : sweeps.empty() ? bundled_workloads() : strings{}) {
    try {
      modules.push_back(load_code(name, bundled(name).files, players));
    } catch (const failure& problem) { tell(problem.what()); }  // this machine may lack a library that only it needs
  }
  strings shown;
  for (const auto& module : modules) {
    for (const auto& workload : module->workloads) {
      if (auto text = describe_workload(workload, *module, players); !contains(shown, text)) {
        shown.push_back(std::move(text));
      }
    }
  }
  print(printable(join(shown, "") + describe_devices(players.devices()), true));
  return exit_code::fine;
}

}  // namespace kduel::cli
