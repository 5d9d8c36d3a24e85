// The right answers, for tasks in host memory. They share no logic with the forms: a row is written out as a string
// of bytes that sorts as the row does, and the strings are compared.
#pragma once

#include "../tasks.hpp"

#include <kduel/workload/buffer.hpp>

#include <string>

namespace kduel::kernels::rows {

/// How far group_m2 and group_std may be from the reference, which sums in long double. The absolute part admits a
/// group of equal numbers whose mean rounds.
inline constexpr tolerance moments_tolerance{.relative = 1e-10, .absolute = 1e-12};

std::string sort_key(const table& input, int row);

void reference(const unique_count_task& task);
void reference(const unique_task& task);
void reference(const group_offsets_task& task);
void reference(const contains_task& task);
void reference(const is_sorted_task& task);
void reference(const group_nunique_task& task);
void reference(const group_m2_task& task);
void reference(const group_std_task& task);

}  // namespace kduel::kernels::rows
