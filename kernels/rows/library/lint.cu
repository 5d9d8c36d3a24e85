// Only clang-tidy reads this file. The operations default to the tuned form, which includes nothing of this folder.
#include "reduce.cuh"
#include "select.cuh"
#include "sum_by_group.cuh"
