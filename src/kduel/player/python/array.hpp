// A framework's array where it lies, and how its elements are moved, whatever its strides.
#pragma once

#include <kduel/player/workbench.hpp>

namespace kduel::python {

struct array {
  std::byte* first = nullptr;  // the element whose indices are all zero
  array_form form;
  bool is_writable = true;
};

/// Whether every value of `narrow` is one of `wide` too, and `copy_array` can convert it.
bool widens_to(abi::element_type narrow, abi::element_type wide);

/// The two have one shape. Work on a GPU is left on its stream.
void copy_array(workbench& bench, const array& from, const array& to);

/// Writes the byte over every element, and leaves the gaps between them.
void fill_array(workbench& bench, const array& filled, std::uint8_t pattern);

}  // namespace kduel::python
