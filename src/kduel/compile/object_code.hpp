// What a compiler put into an object, for the host and for the GPU. It needs no other program.
#pragma once

#include <kduel/base/files.hpp>

#include <cstdint>
#include <set>
#include <vector>

namespace kduel {

struct object_code {
  std::string digest;         // of instructions, constants and what they refer to; not of comments, paths or debug data
  std::string device_digest;  // of the GPU's part alone; empty if there is none
  std::string names;          // a digest of the names that it offers to other objects
  std::int64_t loaded_bytes = 0;
  std::set<int> machine_archs;  // 90 for sm_90
  std::set<int> ptx_archs;
  bool host_awaits_link = false;    // as under -flto: the linker makes the machine code
  bool device_awaits_link = false;  // as under -dlto
  bool is_compressed = false;       // the digest then follows paths and comments too

  /// Whether it has PTX for a newer GPU than any that it has machine code for.
  [[nodiscard]] bool leaves_code_to_the_driver() const {
    return !ptx_archs.empty() && (machine_archs.empty() || *ptx_archs.rbegin() > *machine_archs.rbegin());
  }
};

/// `sources` are the files that the compiler read. PTX counts unless machine code would run in its place: on `gpu`,
/// such as "sm_90", or if that is empty, on the GPU that the PTX is for.
object_code read_object_code(const fs::path& object, const std::vector<fs::path>& sources, const std::string& gpu);

}  // namespace kduel
