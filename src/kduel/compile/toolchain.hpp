// The compilers, and the command lines that make a side's objects and its module.
#pragma once

#include <kduel/base/process.hpp>
#include <kduel/compile/folders.hpp>
#include <kduel/sweep/sweep.hpp>

namespace kduel {

struct compiler {
  fs::path program;
  std::string version;   // one line, for people
  std::string identity;  // changes whenever its output might
  std::vector<fs::path> library_folders;
  fs::path toolkit;  // for nvcc
};

/// $CXX, or c++.
const compiler& host_compiler();

/// $CUDACXX, a recent nvcc on PATH, or the one that built kduel. Fails as not measured if there is none.
const compiler& cuda_compiler();

/// If any source is a .cu file, nvcc compiles them all, and the flags are its flags.
bool uses_cuda(const build_spec& spec);
const compiler& compiler_for(const build_spec& spec);

/// Whether a file comes with the operating system, the CUDA toolkit or kduel.
bool is_system_file(const fs::path& path, const build_spec& spec);

/// Lacks only "-o OBJECT". `arch`, such as "sm_90", matters only to nvcc.
command compile_command(const build_spec& spec, const fs::path& source, const std::string& arch,
                        const cache_folder& cache);

/// Lacks only "-o OBJECT". Empty unless the flags ask for relocatable device code.
std::optional<command> device_link_command(const build_spec& spec, const strings& objects, const std::string& arch);

/// Lacks only "-o MODULE".
command link_command(const build_spec& spec, const strings& objects);

/// Files that the flags name, such as a response file or a profile. No compiler lists these among what it read.
std::vector<fs::path> files_in_options(const build_spec& spec);

/// The folders that a command's -I, -isystem, -iquote and -L options, and the environment, add to its searches.
std::vector<fs::path> searched_folders(const command& tool);

}  // namespace kduel
