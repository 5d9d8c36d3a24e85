// C = A times the transpose of B, for square row-major matrices of bfloat16, with sums in float. A kernel on the
// tensor cores meets cuBLAS, and may be as inexact as cuBLAS is: see configs/matmul.json.
#include <kduel/workload.hpp>

#include <cuda_bf16.h>
#include <cuda_pipeline_primitives.h>

#if __has_include(<cublas_v2.h>)
#include <cublas_v2.h>
#endif

namespace {
using bf16 = __nv_bfloat16;

constexpr int plain_tile = 32;

/// One thread an element. Short sums are added up in double, so that this is more exact than either side.
__global__ void __launch_bounds__(plain_tile* plain_tile)
    plain_product(const bf16* a, const bf16* b, bf16* c, int size) {
  __shared__ float a_tile[plain_tile][plain_tile + 1];
  __shared__ float b_tile[plain_tile][plain_tile + 1];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const std::size_t first_row = blockIdx.y * plain_tile;
  const std::size_t first_column = blockIdx.x * plain_tile;
  double total = 0;
  for (int k = 0; k < size; k += plain_tile) {
    a_tile[y][x] = __bfloat162float(a[(first_row + y) * size + k + x]);
    b_tile[y][x] = __bfloat162float(b[(first_column + y) * size + k + x]);
    __syncthreads();
    float sum = 0;
    for (int i = 0; i < plain_tile; ++i) { sum += a_tile[y][i] * b_tile[x][i]; }
    total += sum;
    __syncthreads();
  }
  c[(first_row + y) * size + first_column + x] = __double2bfloat16(total);
}

// A block makes 128 x 128 elements of C, from slices of A and B that are 32 deep. Its warps, 2 x 4, make 64 x 32 each.
constexpr int tile = 128;
constexpr int depth = 32;
constexpr int warp_rows = 64;
constexpr int warp_columns = 32;
constexpr int threads = 32 * (tile / warp_rows) * (tile / warp_columns);
constexpr int stages = 4;  // slices in shared memory: one in use, and the rest on their way

struct alignas(16) slice {
  bf16 rows[tile][depth + 8];  // the padding spreads eight rows over all banks
};

struct stage {
  slice a;
  slice b;
};

/// Starts to copy a slice, 16 bytes at a time.
__device__ void fetch(slice& to, const bf16* corner, int size) {
  constexpr int chunks_per_row = depth / 8;
#pragma unroll
  for (int first = 0; first < tile * chunks_per_row; first += threads) {
    const int row = (first + threadIdx.x) / chunks_per_row;
    const int k = (first + threadIdx.x) % chunks_per_row * 8;
    __pipeline_memcpy_async(&to.rows[row][k], corner + static_cast<std::size_t>(row) * size + k, 16);
  }
}

/// 16 rows by 16 of depth, spread over a warp. `quarters[half of the depth][half of the rows]`.
struct fragment {
  unsigned quarters[2][2];
};

__device__ fragment load_fragment(const slice& from, int first_row, int first_k) {
  const int lane = threadIdx.x % 32;
  [[maybe_unused]] const auto address =
      static_cast<unsigned>(__cvta_generic_to_shared(&from.rows[first_row + lane % 16][first_k + lane / 16 * 8]));
  fragment loaded{};
#if __CUDA_ARCH__ >= 800
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(loaded.quarters[0][0]), "=r"(loaded.quarters[0][1]), "=r"(loaded.quarters[1][0]),
                 "=r"(loaded.quarters[1][1])
               : "r"(address)
               : "memory");
#endif
  return loaded;
}

/// Adds to 16 x 8 elements of C the product of `a` and one half of the rows of `b`.
__device__ void multiply_add([[maybe_unused]] float (&sums)[4], [[maybe_unused]] const fragment& a,
                             [[maybe_unused]] const fragment& b, [[maybe_unused]] int half) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a.quarters[0][0]), "r"(a.quarters[0][1]), "r"(a.quarters[1][0]), "r"(a.quarters[1][1]),
        "r"(b.quarters[0][half]), "r"(b.quarters[1][half]));
#endif
}

using warp_sums = float[warp_rows / 16][warp_columns / 8][4];

__device__ void multiply_slices(warp_sums& sums, const stage& slices, int warp_row, int warp_column) {
#pragma unroll
  for (int k = 0; k < depth; k += 16) {
    fragment b[warp_columns / 16];
#pragma unroll
    for (int j = 0; j < warp_columns / 16; ++j) { b[j] = load_fragment(slices.b, warp_column + 16 * j, k); }
#pragma unroll
    for (int i = 0; i < warp_rows / 16; ++i) {
      const fragment a = load_fragment(slices.a, warp_row + 16 * i, k);
#pragma unroll
      for (int j = 0; j < warp_columns / 8; ++j) { multiply_add(sums[i][j], a, b[j / 2], j % 2); }
    }
  }
}

/// Of each 16 x 8 elements, a lane has two neighbours in one row, and the two that lie eight rows further down.
__device__ void store(const warp_sums& sums, bf16* corner, std::size_t size) {
  const int lane = threadIdx.x % 32;
#pragma unroll
  for (int i = 0; i < warp_rows / 16; ++i) {
#pragma unroll
    for (int j = 0; j < warp_columns / 8; ++j) {
      bf16* pair = corner + (16 * i + lane / 4) * size + 8 * j + lane % 4 * 2;
      *reinterpret_cast<__nv_bfloat162*>(pair) = __floats2bfloat162_rn(sums[i][j][0], sums[i][j][1]);
      *reinterpret_cast<__nv_bfloat162*>(pair + 8 * size) = __floats2bfloat162_rn(sums[i][j][2], sums[i][j][3]);
    }
  }
}

__global__ void __launch_bounds__(threads, 2) mma_product(const bf16* a, const bf16* b, bf16* c, int size) {
  extern __shared__ uint4 shared_memory[];
  auto* ring = reinterpret_cast<stage*>(shared_memory);
  const std::size_t first_row = blockIdx.y * tile;
  const std::size_t first_column = blockIdx.x * tile;
  const int warp = threadIdx.x / 32;
  const int warp_row = warp / (tile / warp_columns) * warp_rows;
  const int warp_column = warp % (tile / warp_columns) * warp_columns;
  const int steps = size / depth;

  // Past the end an empty group is committed, so that the wait below can always count alike.
  const auto fetch_step = [&](int step) {
    if (step < steps) {
      fetch(ring[step % stages].a, a + first_row * size + step * depth, size);
      fetch(ring[step % stages].b, b + first_column * size + step * depth, size);
    }
    __pipeline_commit();
  };
  for (int step = 0; step < stages - 1; ++step) { fetch_step(step); }

  warp_sums sums = {};
  for (int step = 0; step < steps; ++step) {
    __pipeline_wait_prior(stages - 2);
    __syncthreads();  // this step's slices have come, and every warp has left the stage that is filled next
    fetch_step(step + stages - 1);
    multiply_slices(sums, ring[step % stages], warp_row, warp_column);
  }
  store(sums, c + (first_row + warp_row) * size + first_column + warp_column, size);
}

constexpr int mma_shared_bytes = stages * sizeof(stage);

void prepare_mma_product(kduel::device /*d*/) {
  cudaFuncAttributes compiled{};
  kduel::check(cudaFuncGetAttributes(&compiled, mma_product));
  if (compiled.ptxVersion < 80) { kduel::skip("bfloat16 on the tensor cores needs a build for sm_80 or later"); }
  kduel::check(cudaFuncSetAttribute(mma_product, cudaFuncAttributeMaxDynamicSharedMemorySize, mma_shared_bytes));
}

#if __has_include(<cublas_v2.h>)
void check_cublas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) { throw kduel::error(cublasGetStatusString(status)); }
}

/// Made once and never destroyed, since both are slow.
cublasHandle_t cublas() {
  static auto* const handle = [] {
    cublasHandle_t made = nullptr;
    check_cublas(cublasCreate(&made));
    check_cublas(cublasSetMathMode(made, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
    return made;
  }();
  return handle;
}

void cublas_product(kduel::device d, const bf16* a, const bf16* b, bf16* c, int size) {
  constexpr std::size_t workspace_bytes = std::size_t{32} << 20U;
  const float one = 1;
  const float zero = 0;
  check_cublas(cublasSetStream(cublas(), d.stream()));
  check_cublas(cublasSetWorkspace(cublas(), d.scratch(workspace_bytes), workspace_bytes));
  // cuBLAS reads by columns, and so sees each matrix transposed. It is asked for the transpose of C.
  check_cublas(cublasGemmEx(cublas(), CUBLAS_OP_T, CUBLAS_OP_N, size, size, size, &one, b, CUDA_R_16BF, size, a,
                            CUDA_R_16BF, size, &zero, c, CUDA_R_16BF, size, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}
#endif

struct standard_normal {
  __device__ double operator()(kduel::rng& r) const { return r.normal(); }
};

void matmul(kduel::problem& p, int size) {
  if (size % tile != 0) { kduel::refuse("size must be a multiple of 128"); }
  const std::size_t count = static_cast<std::size_t>(size) * size;
  const auto a = p.input<bf16>("a", count, kduel::on_device{standard_normal{}});
  const auto b = p.input<bf16>("b", count, kduel::on_device{standard_normal{}});
  const auto c = p.output<bf16>("c", count).within(kduel::like_old_side);
  p.flops(2.0 * size * size * size);

  p.reference([=](kduel::device d) {
    const dim3 grid(size / plain_tile, size / plain_tile);
    plain_product<<<grid, dim3(plain_tile, plain_tile), 0, d.stream()>>>(d[a], d[b], d[c], size);
  });
#if __has_include(<cublas_v2.h>)
  p.variant("cublas", [=](kduel::device d) { cublas_product(d, d[a], d[b], d[c], size); }).setup([](kduel::device) {
    cublas();
  });
#endif
  p.variant("mma", [=](kduel::device d) {
     mma_product<<<dim3(size / tile, size / tile), threads, mma_shared_bytes, d.stream()>>>(d[a], d[b], d[c], size);
   }).setup(prepare_mma_product);
}

const kduel::workload registration{"matmul", matmul, kduel::axis{"size", {4096}}.between(tile, 65536)};
}  // namespace
