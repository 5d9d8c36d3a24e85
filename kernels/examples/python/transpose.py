"""A transpose in CuPy, and in a CUDA kernel that goes through shared memory."""

import cupy as cp
import kduel

transpose = kduel.Workload("transpose", side=[512, 8192])

through_tiles = cp.RawKernel(
    """
extern "C" __global__ void through_tiles(const float* in, float* out, int side) {
  __shared__ float tile[32][33];  // the extra column keeps a column's elements in different banks
  const int left = 32 * blockIdx.x, top = 32 * blockIdx.y;
  for (int y = threadIdx.y; y < 32; y += 8) tile[y][threadIdx.x] = in[size_t(top + y) * side + left + threadIdx.x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8) out[size_t(left + y) * side + top + threadIdx.x] = tile[threadIdx.x][y];
}""",
    "through_tiles",
)
transpose.skip_if(lambda side: side % 32 != 0, "the kernel takes only whole tiles")


@transpose.inputs
def square(side: int) -> cp.ndarray:
    return cp.random.random((side, side), dtype=cp.float32)


@transpose.reference
def as_a_view(x: cp.ndarray) -> cp.ndarray:
    return x.T


@transpose.variant
def copied(x: cp.ndarray) -> cp.ndarray:
    return cp.ascontiguousarray(x.T)


@transpose.variant
def tiled(x: cp.ndarray, *, side: int) -> cp.ndarray:
    out = cp.empty_like(x)
    through_tiles((side // 32, side // 32), (32, 8), (x, out, cp.int32(side)))
    return out
