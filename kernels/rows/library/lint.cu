// Only clang-tidy reads this file. Without KDUEL_VARIANT the operations take the tuned form, which leaves this folder
// out.
#include "reduce.cuh"
#include "select.cuh"
#include "sum_by_group.cuh"
