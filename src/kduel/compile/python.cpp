#include <kduel/compile/python.hpp>

#include <kduel/base/digest.hpp>
#include <kduel/base/file_state.hpp>
#include <kduel/base/json.hpp>
#include <kduel/base/process.hpp>
#include <kduel/compile/git.hpp>
#include <kduel/compile/run_folder.hpp>

#include <set>

namespace kduel {

namespace {
constexpr int least_minor_version = 9;

bool is_source(const fs::path& file) {
  static const strings endings{".py", ".pyx", ".pxd", ".cu", ".cuh", ".ptx", ".c",
                               ".cc", ".cpp", ".cxx", ".h",  ".hpp", ".so"};
  std::error_code unreadable;
  return contains(endings, file.extension().string()) && fs::is_regular_file(file, unreadable) &&
         file.native().find("/site-packages/") == std::string::npos;
}

/// Outside a repository, a folder may be the user's whole home, so only its packages are entered.
void add_sources_in(const fs::path& top, bool only_packages, std::set<fs::path>& files) {
  fs::recursive_directory_iterator walk(top, fs::directory_options::skip_permission_denied);
  for (const fs::path& found : walk) {
    if (is_source(found)) { files.insert(found); }
    std::error_code unreadable;
    if (only_packages && walk.depth() == 0 && !fs::exists(found / "__init__.py", unreadable)) {
      walk.disable_recursion_pending();
    }
  }
}

strings cache_variables(const located_build& side, const interpreter& python, const std::string& identity,
                        const cache_folder& cache) {
  // These go by a kernel's own text, and can miss a change in what it includes or calls.
  const fs::path of_version = cache.entry("python", identity);
  strings variables;
  for (const char* name : {"TRITON_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR", "CUPY_CACHE_DIR", "NUMBA_CACHE_DIR"}) {
    variables.push_back(fmt::format("{}={}", name, (of_version / name).string()));
  }
  // This one tracks every file, but goes by an extension's name, which two revisions share.
  const fs::path of_tree = cache.entry("python", digest_of(strings{side.root, python.program}));
  variables.push_back("TORCH_EXTENSIONS_DIR=" + of_tree.string());
  return variables;
}
}  // namespace

interpreter interpreter_of(const located_build& side) {
  const fs::path given = side.spec.python.empty() ? "python3" : side.spec.python;
  const fs::path own = given.is_absolute() ? side.follow(given) : given;  // "prepare" may have made an environment
  const auto found = find_program((own.is_absolute() && !fs::exists(own) ? given : own).string());
  if (!found) {
    fail_unmeasured(R"(the interpreter {} was not found; the sweep's "python" can name another)", given.string());
  }
  const std::string version(trim(run_process({{*found, "--version"}}).out));
  const strings numbers = split(version, '.');
  const auto minor = numbers.size() > 1 && numbers[0] == "Python 3" ? parse_number(numbers[1]) : std::nullopt;
  if (!minor || as_number(*minor) < least_minor_version) {
    fail_unmeasured("the interpreter {} is not Python 3.{} or later", given.string(), least_minor_version);
  }
  const fs::path& project = side.working_root.empty() ? side.root : side.working_root;
  return {*found, version, is_inside(given, project) ? given.lexically_relative(project) : given};
}

std::vector<fs::path> python_sources(const located_build& side) {
  std::set<fs::path> files(side.spec.sources.begin(), side.spec.sources.end());
  if (!side.working_root.empty()) {
    add_sources_in(side.root, false, files);
  } else if (git::repository_of(side.root)) {
    for (const auto& name : git::working_files(side.root)) {
      if (is_source(side.root / name)) { files.insert(side.root / name); }
    }
  } else {
    add_sources_in(side.spec.sources.front().parent_path(), true, files);
  }
  for (const auto& folder : side.spec.includes) { add_sources_in(folder, true, files); }
  // A tree is shared, and may hold what other runs borrowed.
  std::erase_if(files,
                [&](const fs::path& file) { return original_name(file) != file && file != side.spec.sources[0]; });
  return {files.begin(), files.end()};
}

loadable make_python_loadable(const located_build& side, const interpreter& python,
                              const std::vector<fs::path>& sources, const std::string& identity,
                              const cache_folder& cache) {
  const fs::path source = side.spec.sources.front();
  const json about{{"library", python_player().string()},
                   {"source", source.string()},
                   {"includes", strings(side.spec.includes.begin(), side.spec.includes.end())},
                   {"root", side.root.string()},
                   {"working_root", side.working_root.string()},
                   {"cache_root", cache.root().string()},
                   {"bytecode", cache.entry("python", identity).string()},
                   {"origin", side.origin()},
                   {"is_revision", !side.commit.empty()},
                   {"is_prepared", !side.spec.prepare.empty()}};
  loadable made{.module = source,
                .program = {python.program, "-u", python_folder() / "play.py", dump(about)},
                .folder = run_folder(side, cache),
                .environment = side.environment};
  std::ranges::move(cache_variables(side, python, identity, cache), std::back_inserter(made.environment));
  // So that equal code has equal dictionaries and sets in every player.
  if (environment_variable("PYTHONHASHSEED").empty()) { made.environment.emplace_back("PYTHONHASHSEED=0"); }
  for (const auto& file : sources) {
    if (side.working_root.empty() && file.extension() == ".py") {
      made.stamps[file] = stamp_of(fs::weakly_canonical(file));
    }
  }
  return made;
}

}  // namespace kduel
