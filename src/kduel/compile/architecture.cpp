#include <kduel/compile/architecture.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace kduel {

namespace {
bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Whether ptxas refused one of the instructions that Hopper has and later cards lack.
bool needs_hopper(std::string_view line) {
  return holds(line, "not supported on .target") && (holds(line, "wgmma") || holds(line, "'setmaxnreg"));
}
}  // namespace

std::string architecture_flag(const std::string& arch, bool optimises_at_link_time) {
  if (!arch.ends_with('a')) { return "-arch=" + arch; }
  if (optimises_at_link_time) { return "-arch=" + arch.substr(0, arch.size() - 1); }  // -dlto refuses -gencode
  // -arch=sm_90a would also make PTX for plain sm_90, in which wgmma is an error.
  return fmt::format("-gencode=arch=compute_{0},code=sm_{0}", arch.substr(arch.find('_') + 1));
}

std::string architecture_hint(std::string_view complaint) {
  if (std::ranges::any_of(split(complaint, '\n'), needs_hopper)) {
    return "\nhint: this code needs sm_90a, which kduel chooses by itself only on a Hopper card. To build it for one, "
           "put "
           R"("-gencode=arch=compute_90a,code=sm_90a" in the sweep's "flags", in place of any -arch)";
  }
  if (holds(complaint, "Unsupported gpu architecture") ||
      holds(complaint, "is not defined for option 'gpu-architecture'")) {
    return "\nhint: this CUDA toolkit cannot build for that GPU. Set CUDACXX to the nvcc of one that can";
  }
  return "";
}

}  // namespace kduel
