// Reads what nvcc and cuobjdump say about the code that was made.
#pragma once

#include <kduel/compile/build_facts.hpp>

namespace kduel {

/// By mangled name.
using kernel_table = std::map<std::string, kernel_facts>;

/// From `ptxas -v`. A function that is not a kernel is listed only if it spills.
kernel_table parse_ptxas(std::string_view report);

/// From `nvcc --time`: seconds by phase.
std::map<std::string, double> parse_phases(std::string_view table);

/// Adds instruction counts from `cuobjdump -sass`, and returns a digest of each function's instructions.
strings add_instructions(std::string_view listing, kernel_table& kernels);

/// What a reviewer would want pointed out. `before` may be null.
strings remarks_on(const side_build& side, const side_build* before);

}  // namespace kduel
