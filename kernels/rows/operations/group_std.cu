#include "../moments.hpp"
#include "variant.cuh"

#if ROWS_IS_TUNED
#include "../tuned/sum_by_group.cuh"
#else
#include "../library/sum_by_group.cuh"
#endif

namespace kduel::kernels::rows {
template void enqueue<compiled_form>(device, const group_std_task&);
}
