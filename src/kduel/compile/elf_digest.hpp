// A digest of what an object would load, which does not depend on where its sources lay.
#pragma once

#include <kduel/compile/elf.hpp>

#include <map>

namespace kduel {

struct elf_digest {
  std::string code;                              // instructions, data, and what each relocation leads to
  std::string names;                             // under which it offers those to other objects
  std::map<std::string, std::string> functions;  // where each lies, by name
};

/// What counts as the same wherever it is found among the constants.
struct stand_ins {
  strings source_paths;                        // which __FILE__ puts there
  std::map<std::string, std::string> kernels;  // where each lies, by the name under which host code registers it
};

/// For a host object or a cubin. Device code within a host object is left out.
elf_digest digest_of_elf(const elf_file& elf, const stand_ins& neutral);

bool holds_device_code(const elf_section& section);

}  // namespace kduel
