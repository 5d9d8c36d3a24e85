// The command lines that make a side's objects and its module.
#pragma once

#include <kduel/base/process.hpp>
#include <kduel/compile/locate.hpp>

namespace kduel {

/// Lacks only "-o OBJECT". `arch`, such as "sm_90", matters only to nvcc.
command compile_command(const located_build& side, const fs::path& source, const std::string& arch,
                        const cache_folder& cache);

/// Lacks only "-o OBJECT". Empty unless the flags ask for relocatable device code.
std::optional<command> device_link_command(const located_build& side, const strings& objects, const std::string& arch);

/// Lacks only "-o MODULE".
command link_command(const located_build& side, const strings& objects);

/// Has nvcc store device code as it is, so that kduel can read it.
command uncompressed(command tool, const build_spec& spec);

}  // namespace kduel
