// Reads what nvcc and cuobjdump say about the code that was made.
#pragma once

#include <kduel/compile/build_facts.hpp>

namespace kduel {

/// A kernel's name as results give it, which is the same in every build.
std::string demangled(std::string_view mangled);

/// By architecture and mangled name.
using kernel_table = std::map<std::pair<std::string, std::string>, kernel_facts>;

/// From `ptxas -v`. A function that is not a kernel is listed only if it spills.
kernel_table parse_ptxas(std::string_view report);

/// From `nvcc --time`: seconds by phase.
std::map<std::string, double> parse_phases(std::string_view table);

/// Counts one instruction, such as "@P0 ATOMS.ADD R10, [R13], R8".
void count_instruction(std::string_view instruction, kernel_facts& kernel);

/// Adds instruction counts from `cuobjdump -sass`.
void add_instructions(std::string_view listing, kernel_table& kernels);

/// From `nvlink -v`. Only the device link knows the registers of a kernel that calls a function in another file.
void add_linked_registers(std::string_view report, std::vector<kernel_facts>& kernels);

/// nvcc puts a file's name, and a hash of its path, into the names of what is private to it. This takes them out.
std::string without_file_tags(std::string_view text);

/// What a reviewer would want pointed out. `before` may be null.
strings remarks_on(const side_build& side, const side_build* before);

}  // namespace kduel
