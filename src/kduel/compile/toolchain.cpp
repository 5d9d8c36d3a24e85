#include <kduel/compile/toolchain.hpp>

#include <kduel/base/digest.hpp>
#include <kduel/compile/variables.hpp>
#include <kduel/sweep/flags.hpp>

#include <algorithm>

namespace kduel {

namespace {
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
    for (const char* name : {"COMPILER_PATH", "GCC_EXEC_PREFIX", "LD_RUN_PATH", "SOURCE_DATE_EPOCH"}) {
      identity.push_back(environment_variable(name));
    }
    return {.program = *program,
            .version = line != lines.end() ? *line : program->filename().string(),
            .identity = digest_of(identity),
            .is_gnu = said.find("Free Software Foundation") != std::string::npos};
  }
  fail_unmeasured("{}", missing);
}

/// Distributions put old toolkits on PATH, which is why the set-up scripts may have fetched another.
bool is_recent_nvcc(const std::string& name) {
  const auto program = find_program(name);
  const std::string said = program ? run_process({{program->string(), "--version"}}).out : "";
  const std::size_t release = said.find("release ");
  if (release == std::string::npos) { return false; }
  char* rest = nullptr;
  const long major = std::strtol(said.c_str() + said.find(' ', release), &rest, 10);
  const long minor = *rest == '.' ? std::strtol(rest + 1, nullptr, 10) : 0;
  return std::pair(major, minor) >= std::pair(12L, 4L);
}

compiler find_nvcc() {
  std::string chosen = environment_variable("CUDACXX");
  for (const char* candidate : {"nvcc", KDUEL_BUILT_WITH_NVCC, "/usr/local/cuda/bin/nvcc"}) {
    if (chosen.empty() && is_recent_nvcc(candidate)) { chosen = candidate; }
  }
  compiler nvcc =
      identify({chosen}, "no nvcc of CUDA 12.4 or later was found: put one on PATH, or set CUDACXX", "release");
  command dry_run{{nvcc.program, "--dryrun", "-E", "-x", "cu", "/dev/null"}};
  std::ranges::copy(host_compiler_choice(), std::back_inserter(dry_run.arguments));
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
    const compiler host = identify({called, host_compiler().program}, "", "");
    identity.push_back(host.identity);
    nvcc.is_gnu = host.is_gnu;
  }
  for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) {
    identity.push_back(environment_variable(name));
  }
  nvcc.identity = digest_of(identity);
  nvcc.version = "nvcc " + nvcc.version.substr(nvcc.version.rfind('V') + 1);
  return nvcc;
}

/// Asks gcc or clang what "native" stands for here.
std::string ask_for_native_processor() try {
#ifdef __x86_64__
  constexpr const char* native = "-march=native";
#else
  constexpr const char* native = "-mcpu=native";
#endif
  return digest_of(run_process({{host_compiler().program, native, "-###", "-E", "-x", "c++", "/dev/null"}, "/"}).err);
} catch (const failure&) { return {}; }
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

strings host_compiler_choice() {
  const std::string chosen = environment_variable("CUDAHOSTCXX");
  return chosen.empty() ? strings{} : strings{"-ccbin", chosen};
}

std::vector<fs::path> toolchain_folders(const build_spec& spec) try {
  std::vector<fs::path> folders{host_compiler().program.parent_path().parent_path()};
  if (uses_cuda(spec)) { folders.push_back(cuda_compiler().toolkit); }
  return folders;
} catch (const failure&) { return {}; }  // a prebuilt module needs no compiler

bool has_gnu_assembler(const build_spec& spec) {
  return compiler_for(spec).is_gnu &&
         std::ranges::count(options_in(spec.flags), "-ccbin", &compiler_option::setting) == 0;
}

const std::string& native_processor() {
  static const std::string answer = ask_for_native_processor();
  return answer;
}

std::string tool_identity(const build_spec& spec) {
  strings parts{compiler_for(spec).identity};
  std::string options =
      join(spec.flags, " ") + environment_variable("NVCC_PREPEND_FLAGS") + environment_variable("NVCC_APPEND_FLAGS");
  for (const auto& file : files_in_options(spec)) {
    parts.push_back(digest_of_file(file));
    if (fs::file_size(file) <= max_sweep_bytes) { options += read_file(file); }  // it may be a response file
  }
  if (options.find("=native") != std::string::npos) { parts.push_back(native_processor()); }
  return digest_of(parts);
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
    for (const auto& folder : split(variable_after(tool.environment, name), ':')) {
      folders.push_back(tool.folder / folder);
    }
  }
  return folders;
}

}  // namespace kduel
