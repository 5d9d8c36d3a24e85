#include <kduel/explain/profiler.hpp>

#include <kduel/base/process.hpp>
#include <kduel/compile/toolchain.hpp>
#include <kduel/report/kernel_names.hpp>

#include <fmt/format.h>

namespace kduel::explain {

namespace {
/// ncu takes over half a second for each launch, however short.
constexpr std::int64_t most_launches = 12;

std::optional<fs::path> find_ncu() {
  if (const std::string chosen = environment_variable("KDUEL_NCU"); !chosen.empty()) { return find_program(chosen); }
  if (auto found = find_program("ncu")) { return found; }
  try {
    return find_program((cuda_compiler().toolkit / "bin/ncu").string());
  } catch (const failure&) { return std::nullopt; }
}

/// The user's own settings for ncu could change the clocks, or the form of its tables.
process_result run_ncu(const strings& options, const strings& more, const strings& environment = {}) {
  command ncu{{find_ncu().value_or("ncu"), "--config-file", "off"}, {}, environment, std::chrono::minutes(20)};
  for (const strings* part : {&options, &more}) {
    ncu.arguments.insert(ncu.arguments.end(), part->begin(), part->end());
  }
  return run_process(ncu);
}

std::string table_of(const fs::path& file, const strings& options) {
  return run_ncu({"--import", file, "--csv", "--print-units", "base", "--print-kernel-base", "mangled"}, options,
                 {"LC_ALL=C"})
      .out;
}

std::string pattern_for(const strings& functions) {
  strings patterns;
  for (const auto& name : functions) {
    std::string& pattern = patterns.emplace_back();
    for (const unsigned char c : name) { pattern += std::isalnum(c) != 0 || c == '_' ? static_cast<char>(c) : '.'; }
  }
  return fmt::format("regex:^({})$", join(patterns, "|"));
}

/// ncu would read "%p" in a path as a macro.
std::string without_macros(const fs::path& file) { return join(split(file.string(), '%'), "%%"); }

strings options_for(const profile_request& request) {
  // The first two leave the card as it is.
  strings options = split(
      "--pipeline-boost-state dynamic --clock-control none --target-processes all --nvtx --nvtx-include kduel "
      "--force-overwrite",
      ' ');
  options.insert(options.end(), {"--cache-control", request.flushes_caches ? "all" : "none", "--kernel-name",
                                 pattern_for(request.functions), "--metrics", metric_names(), "--export",
                                 without_macros(request.file)});
  std::int64_t launches = 0;
  for (const auto& work : request.kernels) {
    launches += contains(request.functions, report::function_name(work.name)) ? work.count : 0;
  }
  if (launches > most_launches) {
    options.insert(options.end(), {"--filter-mode", "per-launch-config", "--launch-count", "4"});
  }
  return options;
}

std::string remedy_for(const process_result& ran) {
  const std::string said = ran.out + ran.err;
  if (said.find("ERR_NVGPUCTRPERM") != std::string::npos) {
    return "you lack permission to read the GPU's counters. Run this as root, or in a container with "
           "--cap-add=SYS_ADMIN, or have the driver loaded with NVreg_RestrictProfilingToAdminUsers=0";
  }
  std::string last_words = ran.succeeded() ? "it saw none of these kernels" : "it " + ran.ending;
  for (const auto& line : split(said, '\n')) {
    const bool is_about_exit = line.find("returned an error code") != std::string::npos;
    if (line.starts_with("==ERROR== ") && !is_about_exit) { return "ncu failed: " + line.substr(10); }
    if (line.starts_with("kduel: ") && !ran.succeeded()) { last_words = line.substr(7); }
  }
  return "ncu failed: " + last_words;
}
}  // namespace

profile take_profile(const profile_request& request) {
  if (!find_ncu()) {
    return {.why_none =
                "ncu was not found. Install NVIDIA Nsight Compute, and put ncu on PATH or name it in KDUEL_NCU"};
  }
  fs::remove(request.file);  // or an earlier profile could pass for this one
  strings options = options_for(request);
  process_result ran = run_ncu(options, request.command);
  if (!ran.succeeded() && (ran.out + ran.err).find(options.front()) != std::string::npos) {
    options.erase(options.begin(), options.begin() + 2);  // an older ncu lacks that option
    ran = run_ncu(options, request.command);
  }
  if (!ran.succeeded() || !fs::exists(request.file)) { return {.why_none = remedy_for(ran)}; }
  profile taken{parse_counters(table_of(request.file, {"--page", "raw"})), request.file};
  if (taken.launches.empty()) { taken.why_none = "ncu's profile holds no kernel that kduel can read"; }
  return taken;
}

kernel_facts machine_code_of(const profile& taken, const counters& launch) {
  return parse_machine_code(table_of(taken.file, {"--page", "source", "--print-source", "sass", "--launch-skip",
                                                  std::to_string(launch.number), "--launch-count", "1"}));
}

}  // namespace kduel::explain
