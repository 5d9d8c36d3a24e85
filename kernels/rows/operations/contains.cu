#include "../comparisons.hpp"
#include "variant.cuh"

#if ROWS_IS_TUNED
#include "../tuned/reduce.cuh"
#else
#include "../library/reduce.cuh"
#endif

namespace kduel::kernels::rows {
template void enqueue<compiled_form>(device, const contains_task&);
}
