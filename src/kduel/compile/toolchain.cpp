#include <kduel/compile/toolchain.hpp>

#include <kduel/base/digest.hpp>
#include <kduel/compile/nvcc_words.hpp>

#include <algorithm>

namespace kduel {

namespace {
constexpr std::chrono::hours compile_limit{2};
constexpr std::array search_variables{"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"};

void append(strings& words, const strings& more) { words.insert(words.end(), more.begin(), more.end()); }

compiler identify(const strings& candidates, std::string_view missing, std::string_view version_mark) {
  for (const auto& candidate : candidates) {
    const auto program = candidate.empty() ? std::nullopt : find_program(candidate);
    if (!program) { continue; }
    const std::string said = run_process({{program->string(), "--version"}}).out;
    const strings lines = split(said, '\n');
    const auto line =
        std::ranges::find_if(lines, [&](const auto& l) { return l.find(version_mark) != std::string::npos; });
    strings identity{*program, said, std::to_string(fs::file_size(*program)),
                     std::to_string(fs::last_write_time(*program).time_since_epoch().count())};
    for (const char* name : search_variables) { identity.push_back(environment_variable(name)); }
    return {*program, line != lines.end() ? *line : program->filename().string(), digest_of(identity)};
  }
  fail_unmeasured("{}", missing);
}

strings host_compiler_choice() {
  const std::string chosen = environment_variable("CUDAHOSTCXX");
  return chosen.empty() ? strings{} : strings{"-ccbin", chosen};
}

/// Distributions put old toolkits on PATH, which is why the set-up scripts may have fetched another.
bool is_recent_nvcc(const std::string& name) {
  const auto program = find_program(name);
  const std::string said = program ? run_process({{program->string(), "--version"}}).out : "";
  const std::size_t release = said.find("release ");
  return release != std::string::npos && std::strtol(said.c_str() + said.find(' ', release), nullptr, 10) >= 13;
}

compiler find_nvcc() {
  std::string chosen = environment_variable("CUDACXX");
  for (const char* candidate : {"nvcc", KDUEL_BUILT_WITH_NVCC, "/usr/local/cuda/bin/nvcc"}) {
    if (chosen.empty() && is_recent_nvcc(candidate)) { chosen = candidate; }
  }
  compiler nvcc =
      identify({chosen}, "no nvcc of CUDA 13 or later was found: put one on PATH, or set CUDACXX", "release");
  command dry_run{{nvcc.program, "--dryrun", "-E", "-x", "cu", "/dev/null"}};
  append(dry_run.arguments, host_compiler_choice());
  const strings lines = split(run_process(dry_run).err, '\n');
  strings identity{nvcc.identity, host_compiler().identity};
  for (const auto& line : lines) {
    if (line.starts_with("#$ TOP=")) { nvcc.toolkit = fs::weakly_canonical(line.substr(line.find('=') + 1)); }
    for (const auto& word : line.starts_with("#$ LIBRARIES=") ? split(line, '"') : strings{}) {
      if (word.starts_with("-L")) { nvcc.library_folders.push_back(fs::weakly_canonical(word.substr(2))); }
    }
  }
  // The last step is the host compiler that nvcc really calls.
  if (!lines.empty() && lines.back().starts_with("#$ ")) {
    std::string called = split(lines.back(), ' ').at(1);
    std::erase(called, '"');
    identity.push_back(identify({called, host_compiler().program}, "", "").identity);
  }
  for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) {
    identity.push_back(environment_variable(name));
  }
  nvcc.identity = digest_of(identity);
  nvcc.version = "nvcc " + nvcc.version.substr(nvcc.version.rfind('V') + 1);
  return nvcc;
}

bool has_flag(const build_spec& spec, const strings& beginnings) {
  return std::ranges::any_of(spec.flags, [&](const std::string& flag) {
    return std::ranges::any_of(beginnings, [&](const auto& beginning) { return flag.starts_with(beginning); });
  });
}

/// kduel's defaults give way to the sweep's own choices, which nvcc would refuse to see twice.
strings nvcc_start(const build_spec& spec, const std::string& arch) {
  strings words{cuda_compiler().program, "--forward-unknown-to-host-compiler", "-Xcompiler=-fPIC,-fvisibility=hidden"};
  if (!has_flag(spec, {"-ccbin", "--compiler-bindir"})) { append(words, host_compiler_choice()); }
  if (!has_flag(spec, {"-arch", "--gpu-architecture", "-gencode", "--generate-code"})) {
    words.push_back("-arch=" + arch);
  }
  std::ranges::for_each(spec.flags, require_safe_for_nvcc);
  append(words, spec.flags);
  return words;
}

/// The linker takes from an archive only what is asked for, and nothing asks for a workload.
bool is_archive_of_workloads(const std::string& item) {
  return item.ends_with(".a") && fs::file_size(item) <= largest_file &&
         read_file(item).find("kduel_module_v") != std::string::npos;
}
}  // namespace

const compiler& host_compiler() {
  static const std::string chosen = environment_variable("CXX");
  static const compiler found = identify(chosen.empty() ? strings{"c++", "g++", "clang++"} : strings{chosen},
                                         "no C++ compiler was found: install g++, or set CXX to one program", "");
  return found;
}

const compiler& cuda_compiler() {
  static const compiler found = find_nvcc();
  return found;
}

bool uses_cuda(const build_spec& spec) {
  return std::ranges::any_of(spec.sources, [](const fs::path& source) { return source.extension() == ".cu"; });
}

const compiler& compiler_for(const build_spec& spec) { return uses_cuda(spec) ? cuda_compiler() : host_compiler(); }

bool is_system_file(const fs::path& path, const build_spec& spec) {
  static const std::vector<fs::path> folders{
      "/usr/include", "/usr/lib", "/usr/lib64", "/lib", "/lib64", fs::weakly_canonical(header_folder() / "kduel")};
  return (uses_cuda(spec) && is_inside(path, cuda_compiler().toolkit)) ||
         path.string().starts_with("/usr/local/cuda") || is_inside(path, "/usr/local/nvidia") ||
         std::ranges::any_of(folders, [&](const fs::path& folder) { return is_inside(path, folder); });
}

command compile_command(const build_spec& spec, const fs::path& source, const std::string& arch,
                        const cache_folder& cache) {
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
  if (!has_flag(spec, {"-std", "--std"})) { words.emplace_back("-std=c++20"); }
  if (!has_flag(spec, {"-O", "--optimize"})) { words.emplace_back("-O3"); }
  if (!has_flag(spec, {"-UNDEBUG"}) && !spec.defines.contains("NDEBUG")) { words.emplace_back("-DNDEBUG"); }
  words.emplace_back("-c");
  return {words, spec.folder, {}, compile_limit};
}

std::optional<command> device_link_command(const build_spec& spec, const strings& objects, const std::string& arch) {
  if (!uses_cuda(spec) || !has_flag(spec, {"-rdc", "--relocatable-device-code"})) { return std::nullopt; }
  strings words = nvcc_start(spec, arch);
  words.emplace_back("--device-link");
  append(words, objects);
  return command{words, spec.folder, {}, compile_limit};
}

command link_command(const build_spec& spec, const strings& objects) {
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
  return {words, spec.folder, {}, compile_limit};
}

std::vector<fs::path> files_in_options(const build_spec& spec) {
  strings options = spec.flags;
  std::ranges::copy_if(spec.link, std::back_inserter(options), [](const auto& item) { return item.starts_with('-'); });
  std::vector<fs::path> files;
  for (auto& option : options) {
    std::ranges::replace_if(option, [](char c) { return c == '=' || c == '@'; }, ',');
    for (const auto& word : split(option, ',')) {
      if (std::error_code none; fs::is_regular_file(spec.folder / word, none)) { files.push_back(spec.folder / word); }
    }
  }
  return files;
}

std::vector<fs::path> searched_folders(const command& tool) {
  std::vector<fs::path> folders;
  for (std::size_t i = 0; i < tool.arguments.size(); ++i) {
    for (const std::string_view option : {"-I", "-L", "-isystem", "-iquote", "-idirafter", "--include-path"}) {
      if (!tool.arguments[i].starts_with(option)) { continue; }
      std::string folder = tool.arguments[i].substr(option.size());
      if (folder.empty() && i + 1 < tool.arguments.size()) { folder = tool.arguments[i + 1]; }
      folders.push_back(tool.folder / folder.substr(folder.starts_with('=') ? 1 : 0));
    }
  }
  for (const char* name : search_variables) {
    for (const auto& folder : split(environment_variable(name), ':')) { folders.push_back(tool.folder / folder); }
  }
  return folders;
}

}  // namespace kduel
