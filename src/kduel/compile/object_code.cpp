#include <kduel/compile/object_code.hpp>

#include <kduel/base/digest.hpp>
#include <kduel/compile/elf_digest.hpp>
#include <kduel/compile/fatbin.hpp>
#include <kduel/compile/machine_code.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace kduel {

namespace {
std::string digest_of_ptx(std::string_view ptx) {
  strings kept;
  for (const auto& line : split(ptx, '\n')) {
    const std::string_view text = trim(line);
    const std::string first(text.substr(0, text.find_first_of(" \t")));
    if (text.find_first_not_of('\0') != std::string_view::npos && !contains({"//", ".loc", ".file"}, first)) {
      kept.push_back(without_file_tags(text));
    }
  }
  return digest_of(kept);
}

/// Machine code runs on GPUs of its own major version, from its minor version on.
bool has_machine_code_for(int gpu, const object_code& code) {
  return std::ranges::any_of(code.machine_archs, [&](int arch) { return arch / 10 == gpu / 10 && arch <= gpu; });
}

/// Returns the digests of what could run, and notes the rest in `code` and `neutral`.
strings read_device_code(const std::vector<device_image>& images, const std::string& gpu, object_code& code,
                         stand_ins& neutral) {
  for (const auto& image : images) {
    if (image.kind == image_kind::machine_code) { code.machine_archs.insert(image.arch); }
    if (image.kind == image_kind::ptx) { code.ptx_archs.insert(image.arch); }
    code.device_awaits_link = code.device_awaits_link || image.kind == image_kind::other;
  }
  strings digests;
  for (const auto& image : images) {
    const int runs_on = gpu.starts_with("sm_") ? static_cast<int>(std::strtol(&gpu[3], nullptr, 10)) : image.arch;
    const bool is_ptx = image.kind == image_kind::ptx;
    if (image.kind == image_kind::other || (is_ptx && has_machine_code_for(runs_on, code))) { continue; }
    digests.push_back(std::to_string(image.arch));
    if (image.is_compressed) {
      code.is_compressed = true;
      digests.push_back(digest_of(image.bytes));
    } else if (is_ptx) {
      digests.push_back(digest_of_ptx(image.bytes));
    } else {
      const elf_digest cubin = digest_of_elf({std::string(image.bytes), "device code"}, {neutral.source_paths});
      digests.push_back(cubin.code);
      code.names += cubin.names;
      for (const auto& [name, place] : cubin.functions) { neutral.kernels[name] += place + " "; }
    }
  }
  return digests;
}
}  // namespace

object_code read_object_code(const fs::path& object, const std::vector<fs::path>& sources, const std::string& gpu) {
  std::string bytes = read_file(object, 16 * largest_file);
  if (bytes.starts_with("BC\xC0\xDE")) { return {.host_awaits_link = true}; }  // LLVM's bitcode
  const elf_file elf(std::move(bytes), object.filename());
  object_code code{.loaded_bytes = static_cast<std::int64_t>(elf.loaded_bytes())};

  stand_ins neutral{{sources.begin(), sources.end()}};
  std::ranges::sort(neutral.source_paths, std::greater{}, &std::string::size);  // one path can begin another
  for (const auto& section : elf.sections()) {
    code.host_awaits_link = code.host_awaits_link || section.name.starts_with(".gnu.lto_");
    if (holds_device_code(section)) {
      code.device_digest +=
          digest_of(read_device_code(images_in(section.bytes, object.filename()), gpu, code, neutral));
    }
  }
  const elf_digest host = digest_of_elf(elf, neutral);
  code.digest = digest_of(code.device_digest + host.code);
  code.names = digest_of(code.names + host.names);
  return code;
}

}  // namespace kduel
