// The compilers, and what besides their command lines decides what they make.
#pragma once

#include <kduel/base/process.hpp>
#include <kduel/compile/folders.hpp>
#include <kduel/sweep/sweep.hpp>

namespace kduel {

/// The variables that add to a compiler's or a linker's searches.
inline constexpr std::array search_variables{"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"};

struct compiler {
  fs::path program;
  std::string version;   // one line, for people
  std::string identity;  // changes whenever its output might
  std::vector<fs::path> library_folders;
  fs::path toolkit;     // for nvcc
  bool is_gnu = false;  // for nvcc, whether its host compiler is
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

/// The arguments that tell nvcc of $CUDAHOSTCXX.
strings host_compiler_choice();

/// The installations that the side's compilers come from.
std::vector<fs::path> toolchain_folders(const build_spec& spec);

bool has_gnu_assembler(const build_spec& spec);

/// Changes whenever -march=native would mean something else. Empty if there is no host compiler.
const std::string& native_processor();

/// Changes whenever the same command might make something else of the same sources.
std::string tool_identity(const build_spec& spec);

/// Files that the flags name, such as a response file or a profile. No compiler lists these among what it read.
std::vector<fs::path> files_in_options(const build_spec& spec);

/// The folders that a command's -I, -isystem, -iquote and -L options, and the environment, add to its searches.
std::vector<fs::path> searched_folders(const command& tool);

}  // namespace kduel
