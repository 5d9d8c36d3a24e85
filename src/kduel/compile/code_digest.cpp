#include <kduel/compile/code_digest.hpp>

#include <kduel/base/digest.hpp>
#include <kduel/compile/elf.hpp>
#include <kduel/compile/object_code.hpp>
#include <kduel/compile/toolchain.hpp>

#include <algorithm>

namespace kduel {

namespace {
constexpr std::string_view not_machine_code = "awaits the linker";

/// Kept beside the object, so that a warm cache reads no machine code.
std::string digest_of_step(const step_output& step, const build_spec& spec, const std::string& arch) {
  const fs::path kept = with_suffix(step.file, ".code-1" + arch);
  if (fs::exists(kept)) { return read_file(kept); }
  std::vector<fs::path> sources;
  for (const auto& [file, state] : step.inputs) {
    if (!is_system_file(file.lexically_normal(), spec)) { sources.push_back(file); }
  }
  const object_code code = read_object_code(step.file, sources, arch);
  std::string digest = code.host_awaits_link ? std::string(not_machine_code) : code.digest + code.names;
  replace_file(kept, digest);
  return digest;
}

std::string digest_of_loaded(const fs::path& module) {
  const elf_file elf(read_file(module, 16 * largest_file), module.filename());
  strings parts;
  for (const auto& section : elf.sections()) {
    if ((section.header.sh_flags & SHF_ALLOC) != 0 && section.header.sh_type != SHT_NOTE) {
      parts.insert(parts.end(), {std::to_string(section.header.sh_size), digest_of(section.bytes)});
    }
  }
  return digest_of(parts);
}

/// What the linker added to the objects, and how. Folders are left out, since only what was found in them counts.
strings link_parts(const std::vector<step_output>& objects, const step_output& linked, const build_spec& spec) {
  strings parts;
  for (const auto& [file, state] : linked.inputs) {
    if (std::ranges::count(objects, file, &step_output::file) > 0) { continue; }
    parts.push_back(is_system_file(fs::weakly_canonical(file), spec) ? file.filename().string() : state);
  }
  std::ranges::sort(parts);
  for (const auto& item : spec.link) {
    if (const auto file = linked.inputs.find(item); file != linked.inputs.end()) {
      parts.push_back(file->second);
    } else if (!item.starts_with("-L")) {
      parts.push_back(without_absolute_paths(item));
    }
  }
  for (std::size_t i = 0; i < spec.flags.size(); ++i) {
    const std::string& flag = spec.flags[i];
    if (flag.starts_with("-Wl,") || flag.starts_with("-fuse-ld") || (i > 0 && spec.flags[i - 1] == "-Xlinker")) {
      parts.push_back(without_absolute_paths(flag));
    }
  }
  return parts;
}
}  // namespace

std::string digest_of_linked(const std::vector<step_output>& objects, const step_output& linked, const build_spec& spec,
                             const std::string& arch) try {
  // Objects and not the module, since they still say what each instruction refers to.
  strings parts = link_parts(objects, linked, spec);
  for (const auto& object : objects) { parts.push_back(digest_of_step(object, spec, arch)); }
  if (contains(parts, not_machine_code)) { parts.push_back(digest_of_loaded(linked.file)); }
  return digest_of(parts);
} catch (const failure&) { return {}; }

}  // namespace kduel
