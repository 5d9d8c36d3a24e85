#include "../comparisons.hpp"
#include "variant.cuh"

#if ROWS_IS_TUNED
#include "../tuned/select.cuh"
#else
#include "../library/select.cuh"
#endif

namespace kduel::kernels::rows {
template void enqueue<compiled_form>(device, const unique_task&);
}
