#include "common.hpp"

#include <kduel/base/console.hpp>
#include <kduel/run/code.hpp>

namespace kduel::cli {

namespace {
std::string describe_axis(const axis_type& axis) {
  strings defaults;
  for (const auto& given : axis.defaults) { defaults.push_back(to_string(given)); }
  const std::string takes = axis.choices.empty() ? std::string(name_of(axis.kind)) : join(axis.choices, " | ");
  return fmt::format("    {:<16} {:<14} {}{}\n", axis.name, join(defaults, ", "), takes,
                     axis.optional ? " | auto" : "");
}

std::string describe_workload(const workload_type& workload, const loaded_module& module, worker_link& worker) {
  // Variants are declared case by case; these are the ones at the default values.
  const case_outline outlined = worker.outline({module.files, workload.name, {{}}}, module.name).front();
  const bool on_gpu = outlined.device_exam || !outlined.device_variants.empty();
  std::string text =
      fmt::format("{} ({})\n  variants: {}\n", workload.name, on_gpu ? "GPU" : "host",
                  outlined.variants.empty() ? "not known, since " + outlined.message : join(outlined.variants, ", "));
  if (!workload.axes.empty()) { text += fmt::format("    {:<16} {:<14} {}\n", "axis", "default", "takes"); }
  for (const auto& axis : workload.axes) { text += describe_axis(axis); }
  return text + "\n";
}

std::string describe_devices(const gpu::device_list& found) {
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
  worker_link worker(needs_cache(sweeps) ? places.cache().scratch() : fs::path());
  auto modules = module_set(sweeps, places, worker, [&] { return worker.arch_of(0); }).all();
  for (const auto& name : sweeps.empty() ? bundled_workloads() : strings{}) {
    modules.push_back({bundled(name), name, worker.workloads_in({bundled_module(name)}, name)});
  }
  strings shown;
  for (const auto& module : modules) {
    for (const auto& workload : module.workloads) {
      if (auto text = describe_workload(workload, module, worker); !contains(shown, text)) {
        shown.push_back(std::move(text));
      }
    }
  }
  print(printable(join(shown, "") + describe_devices(worker.devices()), true));
  return exit_code::fine;
}

}  // namespace kduel::cli
