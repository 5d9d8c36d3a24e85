#include <kduel/compile/libraries.hpp>

#include <kduel/base/file_state.hpp>
#include <kduel/compile/run_folder.hpp>
#include <kduel/compile/toolchain.hpp>

#include <dlfcn.h>
#include <elf.h>
#include <sys/auxv.h>

#include <algorithm>
#include <fstream>

namespace kduel {

namespace {
/// The loader splits its list at spaces and colons. A link to the folder keeps `$ORIGIN` as it was.
std::string preloadable(const fs::path& library, const cache_folder& cache) {
  const auto is_odd = [](const fs::path& path) { return path.string().find_first_of(" :") != std::string::npos; };
  if (!is_odd(library)) { return library; }
  const fs::path link = cache.new_scratch() / "folder";
  if (is_odd(link / library.filename())) {
    fail_input("the loader cannot take {}; give it and KDUEL_CACHE names without spaces or colons",
               library.filename().string());
  }
  fs::create_directory_symlink(library.parent_path(), link);
  return link / library.filename();
}

/// Some files of this name are scripts for the linker.
bool is_shared_library(const std::string& item) {
  if (item.starts_with('-') || fs::path(item).filename().string().find(".so") == std::string::npos) { return false; }
  std::string start(SELFMAG, '\0');
  std::ifstream(item).read(start.data(), SELFMAG);
  return start == ELFMAG;
}

/// Asks the loader itself, which knows every rule of its search. What it cannot find is left out.
std::vector<fs::path> loaded_with(const fs::path& module, const strings& preloaded, const located_build& side) {
  Dl_info loader{};
  ::dladdr(reinterpret_cast<void*>(::getauxval(AT_BASE)), &loader);  // NOLINT(performance-no-int-to-ptr)
  command tracing{{loader.dli_fname, module}, {}, side.environment};
  tracing.environment.insert(tracing.environment.end(),
                             {"LD_TRACE_LOADED_OBJECTS=1", "LD_PRELOAD=" + join(preloaded, ":")});
  std::vector<fs::path> found;
  for (const auto& line : split(run_process(tracing).out, '\n')) {
    const std::string entry(trim(line.substr(0, line.rfind(" (0x"))));
    const std::size_t arrow = entry.find(" => ");
    const fs::path path = arrow == std::string::npos ? entry : entry.substr(arrow + 4);
    if (std::error_code missing; fs::exists(path, missing)) {
      side.require_own(path);
      found.push_back(fs::absolute(path));
    }
  }
  return found;
}
}  // namespace

loadable make_loadable(const fs::path& module, const located_build& side, const cache_folder& cache) {
  // A library that the sweep names is the one that is meant, whatever else in its folder has that SONAME.
  strings named;
  for (const auto& item : side.spec.link) {
    if (is_shared_library(item)) { named.push_back(preloadable(item, cache)); }
  }
  loadable made{.module = module,
                .folder = run_folder(side, cache),
                .environment = side.environment,
                .stamps = {{module, stamp_of(fs::canonical(module))}}};
  for (const auto& library : loaded_with(module, named, side)) {
    const std::string name = library.filename();
    const bool is_driver = name.starts_with("libcuda.so") || name.starts_with("libnvidia-");
    if (is_driver || is_system_file(fs::canonical(library), side.spec)) { continue; }
    made.libraries.push_back(preloadable(library, cache));
    made.stamps[library] = stamp_of(fs::canonical(library));
  }
  return made;
}

}  // namespace kduel
