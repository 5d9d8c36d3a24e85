// Types and elements, in words.
#pragma once

#include <kduel/workload/abi.hpp>

#include <string>

namespace kduel {

/// "i32", "f32x2", or "12-byte" for a type that is not a number.
std::string describe_type(abi::element_type type);

/// "-5", "(1, 2.5)", or the first bytes in hexadecimal. `element` is in host memory.
std::string describe_element(const std::byte* element, abi::element_type type);

}  // namespace kduel
