// The buffers that hold a Python workload's arrays, worked out from their shapes, strides and types.
#pragma once

#include <kduel/protocol/outline.hpp>

#include <span>

namespace kduel::python {

inline constexpr std::uintptr_t buffer_alignment = 256;

/// By NumPy's or PyTorch's name. Throws at a type that kduel cannot compare.
abi::element_type type_named(std::string_view name);

bool is_floating(abi::element_type type);
std::size_t elements_in(const array_form& form);
bool is_contiguous(const array_form& form);

/// It has the array's strides, and on a GPU its misalignment too. `address` is that of its first element.
buffer_outline input_outline(std::string name, array_form form, std::uintptr_t address);

/// With a contiguous buffer for each of `forms`, in place of whatever was returned before.
call_layout with_returned(call_layout layout, std::span<const array_form> forms);

/// Empty if `given` can be held against the returned buffers of `layout`. Otherwise what is wrong, in words.
std::string form_mismatch(std::span<const array_form> given, const call_layout& layout);

}  // namespace kduel::python
