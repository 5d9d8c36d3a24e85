#include <kduel/compile/isolate.hpp>

#include <kduel/base/digest.hpp>
#include <kduel/compile/elf.hpp>
#include <kduel/compile/toolchain.hpp>

#include <dlfcn.h>
#include <sys/auxv.h>

#include <algorithm>
#include <fstream>
#include <set>

namespace kduel {

namespace {
/// By the name under which they are asked for.
using libraries = std::map<std::string, fs::path>;

elf_file read_elf(const fs::path& file) { return {read_file(file, 16 * largest_file), file.filename()}; }

bool is_used_by_kduel(const std::string& name) {
  void* handle = name.find('/') == std::string::npos ? ::dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  return handle != nullptr && ::dlclose(handle) == 0;
}

/// Asks the loader itself, which knows every rule of its search. What it cannot find is left out.
void add_resolved(const fs::path& file, libraries& found) {
  Dl_info loader{};
  ::dladdr(reinterpret_cast<void*>(::getauxval(AT_BASE)), &loader);  // NOLINT(performance-no-int-to-ptr)
  for (const auto& line : split(run_process({{loader.dli_fname, file}, {}, {"LD_TRACE_LOADED_OBJECTS=1"}}).out, '\n')) {
    const std::string entry(trim(line.substr(0, line.rfind(" (0x"))));
    const std::size_t arrow = entry.find(" => ");
    const std::string path = arrow == std::string::npos ? entry : entry.substr(arrow + 4);
    if (std::error_code missing; fs::exists(path, missing)) {
      found.emplace(entry.substr(0, arrow), fs::canonical(path));
    }
  }
}

libraries libraries_of(const fs::path& module, const located_build& side) {
  // A library that the sweep names is the one that is meant, whatever else in its folder has that SONAME.
  libraries found;
  for (const auto& item : side.spec.link) {
    if (item.starts_with('-') || fs::path(item).filename().string().find(".so") == std::string::npos) { continue; }
    if (const std::string name = read_elf(item).soname(); !name.empty()) { found[name] = fs::canonical(item); }
  }
  for (const auto& [name, file] : libraries(found)) { add_resolved(file, found); }
  add_resolved(module, found);
  for (const auto& [name, file] : found) { side.require_own(file); }
  return found;
}

std::set<std::string> contested_names(const std::vector<libraries>& all) {
  libraries first;
  std::set<std::string> contested;
  for (const auto& of_side : all) {
    for (const auto& [name, file] : of_side) {
      const fs::path& other = first.emplace(name, file).first->second;
      if (other == file) { continue; }
      if (!is_used_by_kduel(name)) {
        contested.insert(name);
      } else if (digest_of_file(other) != digest_of_file(file)) {
        fail_unmeasured(
            "the sides link different builds of {}, which kduel itself uses, so it cannot keep them apart; "
            "link it statically",
            name);
      }
    }
  }
  return contested;
}

/// The user's own libraries, those that the sides disagree on, and any that needs one of those.
std::set<std::string> private_names(const libraries& linked, const std::set<std::string>& contested,
                                    const build_spec& spec) {
  std::set<std::string> names;
  for (const auto& [name, file] : linked) {
    const bool is_driver = name.starts_with("libcuda.so") || name.starts_with("libnvidia-");
    if (!is_used_by_kduel(name) && !is_driver && (contested.contains(name) || !is_system_file(file, spec))) {
      names.insert(name);
    }
  }
  for (bool grew = !contested.empty(); grew;) {
    grew = false;
    for (const auto& [name, file] : linked) {
      if (names.contains(name) || is_used_by_kduel(name)) { continue; }
      if (std::ranges::any_of(read_elf(file).needed(), [&](const auto& needed) { return names.contains(needed); })) {
        grew = names.insert(name).second;
      }
    }
  }
  return names;
}

/// The loader looks in kduel's own libraries first, so a side's own memcpy, say, would never run.
void require_not_shadowed(const elf_file& library, const fs::path& file, const std::set<std::string>& wanted) {
  for (const auto& name : library.dynamic_symbols(true)) {
    const bool is_runtime_support = name.starts_with('_') && !name.starts_with("_Z");
    if (wanted.contains(name) && !is_runtime_support && ::dlsym(RTLD_DEFAULT, name.c_str()) != nullptr) {
      fail_unmeasured("{} defines {}, but the system's would run in its place; link that library statically",
                      file.filename().string(), name);
    }
  }
}

/// Returns the digest of the original.
std::string write_copy(elf_file elf, const fs::path& copy, const std::map<std::string, std::string>& new_names) {
  std::string digest = digest_of(elf.bytes());
  elf.rename_libraries(new_names);
  elf.demote_unique_symbols();
  std::ofstream file(copy, std::ios::binary);
  if (!file.write(elf.bytes().data(), static_cast<std::streamsize>(elf.bytes().size())).flush()) {
    fail_unmeasured("cannot write {}: {}", copy.string(), system_message());
  }
  return digest;
}
}  // namespace

std::vector<isolated_module> isolate(const std::vector<fs::path>& modules, const std::vector<located_build>& sides,
                                     const cache_folder& cache) {
  std::vector<libraries> all;
  all.reserve(modules.size());
  for (std::size_t i = 0; i < modules.size(); ++i) { all.push_back(libraries_of(modules[i], sides[i])); }
  const auto contested = contested_names(all);

  std::vector<isolated_module> isolated(modules.size());
  std::size_t copies = 0;
  for (std::size_t i = 0; i < modules.size(); ++i) {
    elf_file module = read_elf(modules[i]);
    const strings imports = module.dynamic_symbols(false);
    std::map<std::string, std::string> new_names;
    for (const auto& name : private_names(all[i], contested, sides[i].spec)) {
      new_names[name] = fmt::format("k{:x}", copies++);
    }
    for (const auto& [name, file] : all[i]) {
      if (new_names.contains(name)) {
        elf_file library = read_elf(file);
        require_not_shadowed(library, file, {imports.begin(), imports.end()});
        isolated[i].libraries[file] = write_copy(std::move(library), cache.scratch() / new_names[name], new_names);
      } else if (!is_used_by_kduel(name)) {
        isolated[i].files.shared_libraries.push_back(file);
      }
    }
    isolated[i].files.module = cache.new_scratch() / "module.so";
    const std::string digest = write_copy(std::move(module), isolated[i].files.module, new_names);
    if (!sides[i].spec.module.empty()) { isolated[i].libraries[modules[i]] = digest; }
  }
  return isolated;
}

}  // namespace kduel
