#include <kduel/compile/commands.hpp>

#include <kduel/compile/architecture.hpp>
#include <kduel/compile/nvcc_words.hpp>
#include <kduel/compile/toolchain.hpp>
#include <kduel/sweep/flags.hpp>

#include <algorithm>

namespace kduel {

namespace {
constexpr std::chrono::hours compile_limit{2};

void append(strings& words, const strings& more) { words.insert(words.end(), more.begin(), more.end()); }

/// The value that the flags last give a setting.
std::optional<std::string> chosen(const build_spec& spec, std::string_view setting) {
  std::optional<std::string> value;
  for (const auto& option : options_in(spec.flags)) {
    if (option.setting == setting) { value = option.value; }
  }
  return value;
}

bool optimises_at_link_time(const build_spec& spec) {
  return std::ranges::find_first_of(spec.flags, strings{"-dlto", "--dlink-time-opt", "-lto", "--lto"}) !=
         spec.flags.end();
}

bool is_relocatable(const build_spec& spec) { return chosen(spec, "-rdc") == "true" || optimises_at_link_time(spec); }

/// kduel's defaults give way to the sweep's own choices, which nvcc would refuse to see twice.
strings nvcc_start(const build_spec& spec, const std::string& arch) {
  strings words{cuda_compiler().program, "--forward-unknown-to-host-compiler", "-Xcompiler=-fPIC,-fvisibility=hidden"};
  if (!chosen(spec, "-ccbin")) { append(words, host_compiler_choice()); }
  const std::string own_arch = architecture_flag(arch, optimises_at_link_time(spec));
  if (!chosen(spec, "-arch")) { words.push_back(own_arch); }
  std::ranges::for_each(spec.flags, require_safe_for_nvcc);
  for (const auto& option : options_in(spec.flags)) {
    if (option.setting == "-arch" && option.value == "native") {
      words.push_back(own_arch);  // spelt out, since the cache may have been filled beside another GPU
    } else if (option.setting == "-rdc") {
      words.push_back("-rdc=" + option.value);  // -dc also means "compile only", which a device link cannot take
    } else {
      append(words, option.words);
    }
  }
  return words;
}

strings default_flags(const build_spec& spec) {
  strings words;
  if (!chosen(spec, "-std")) { words.emplace_back("-std=c++20"); }
  if (!chosen(spec, "-O")) { words.emplace_back("-O3"); }
  if (!chosen(spec, "-DNDEBUG") && !spec.defines.contains("NDEBUG")) { words.emplace_back("-DNDEBUG"); }
  return words;
}

/// The linker takes from an archive only what is asked for, and nothing asks for a workload.
bool is_archive_of_workloads(const std::string& item) {
  return item.ends_with(".a") && fs::file_size(item) <= largest_file &&
         read_file(item).find("kduel_module_v") != std::string::npos;
}
}  // namespace

command compile_command(const located_build& side, const fs::path& source, const std::string& arch,
                        const cache_folder& cache) {
  const build_spec& spec = side.spec;
  if (std::ranges::any_of(spec.flags, [](const std::string& flag) {
        return flag.starts_with("-M") || flag.find("-MM") != std::string::npos;
      })) {
    fail_input("leave the -M options out of \"flags\": they would hide headers from kduel's cache");
  }
  std::vector<fs::path> includes = spec.includes;
  includes.push_back(header_folder());
  strings words;
  if (uses_cuda(spec)) {
    words = nvcc_start(spec, arch);
    append(words, {"--extended-lambda", "--expt-relaxed-constexpr"});
    append(words, nvcc_inputs(source, includes, spec.defines, cache));
  } else {
    words = {host_compiler().program, "-fPIC", "-fvisibility=hidden", "-pthread"};
    append(words, spec.flags);
    for (const auto& include : includes) { words.push_back("-I" + include.string()); }
    for (const auto& [name, text] : spec.defines) { words.push_back(fmt::format("-D{}={}", name, text)); }
    words.push_back(source);
  }
  const strings defaults = default_flags(spec);
  words.insert(words.begin() + 1, defaults.begin(), defaults.end());  // first, so that a response file prevails too
  words.emplace_back("-c");
  return {words, spec.folder, side.environment, compile_limit};
}

std::optional<command> device_link_command(const located_build& side, const strings& objects, const std::string& arch) {
  if (!uses_cuda(side.spec) || !is_relocatable(side.spec)) { return std::nullopt; }
  strings words = nvcc_start(side.spec, arch);
  words.emplace_back("--device-link");
  append(words, objects);
  return command{words, side.spec.folder, side.environment, compile_limit};
}

command link_command(const located_build& side, const strings& objects) {
  const build_spec& spec = side.spec;
  // The old kind of rpath comes before LD_LIBRARY_PATH, which may lead to the other side's libraries.
  strings words{host_compiler().program, "-shared", "-pthread", "-Wl,-Bsymbolic,--no-undefined,--disable-new-dtags"};
  const auto search_at_run_time = [&](const fs::path& folder) {
    append(words, {"-Xlinker", "-rpath", "-Xlinker", folder});
  };
  append(words, objects);
  if (!uses_cuda(spec)) { append(words, spec.flags); }
  for (const auto& item : spec.link) {
    append(words, !item.starts_with('-') && is_archive_of_workloads(item)
                      ? strings{"-Wl,--whole-archive", item, "-Wl,--no-whole-archive"}
                      : strings{item});
    if (item.starts_with("-L")) { search_at_run_time(spec.folder / item.substr(2)); }
    if (!item.starts_with('-') && item.find(".so") != std::string::npos) {
      search_at_run_time(fs::path(item).parent_path());
    }
  }
  if (uses_cuda(spec)) {
    for (const auto& folder : cuda_compiler().library_folders) {
      if (folder.filename() != "stubs") { search_at_run_time(folder); }
    }
    auto folders = cuda_compiler().library_folders;
    std::ranges::stable_partition(folders, [](const fs::path& folder) { return folder.filename() != "stubs"; });
    for (const auto& folder : folders) { words.push_back("-L" + folder.string()); }
    append(words, {"-lcudadevrt", "-lcudart_static", "-lrt"});
  }
  words.emplace_back("-ldl");
  return {words, spec.folder, side.environment, compile_limit};
}

command uncompressed(command tool, const build_spec& spec) {
  if (uses_cuda(spec)) { tool.arguments.emplace_back("--no-compress"); }
  return tool;
}

}  // namespace kduel
