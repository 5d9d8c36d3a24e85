// Transposes a square matrix through shared memory. configs/transpose.json tunes the three macros.
#include <kduel/workload.hpp>

#ifndef TILE
#define TILE 32  // a block moves a square of this side
#endif
#ifndef ROWS
#define ROWS 8  // and has threads for this many of its rows
#endif
#ifndef PAD
#define PAD 1  // which keeps a column of the tile out of one memory bank
#endif

namespace {
__global__ void transpose(const int* __restrict__ in, int* __restrict__ out, int size) {
  __shared__ int tile[TILE][TILE + PAD];
  const int left = blockIdx.x * TILE;
  const int top = blockIdx.y * TILE;
  const int x = threadIdx.x;
#pragma unroll
  for (int step = 0; step < TILE; step += ROWS) {
    const int y = step + threadIdx.y;
    if (y < TILE && top + y < size && left + x < size) { tile[y][x] = in[(top + y) * size + left + x]; }
  }
  __syncthreads();
#pragma unroll
  for (int step = 0; step < TILE; step += ROWS) {
    const int y = step + threadIdx.y;
    if (y < TILE && left + y < size && top + x < size) { out[(left + y) * size + top + x] = tile[x][y]; }
  }
}

__global__ void transpose_plainly(const int* in, int* out, int size) {
  const int column = blockIdx.x * 256 + threadIdx.x;
  if (column < size) { out[blockIdx.y * size + column] = in[column * size + blockIdx.y]; }
}

struct random_number {
  __device__ int operator()(kduel::rng& r) const { return r.below(1 << 30); }
};

void describe(kduel::problem& p, int size) {
  const auto in = p.input<int>("in", size * size, kduel::on_device{random_number{}});
  const auto out = p.output<int>("out", size * size);

  p.reference([=](kduel::device d) {
    transpose_plainly<<<dim3((size + 255) / 256, size), 256, 0, d.stream()>>>(d[in], d[out], size);
  });
  p.variant("tiled", [=](kduel::device d) {
    const int tiles = (size + TILE - 1) / TILE;
    transpose<<<dim3(tiles, tiles), dim3(TILE, ROWS), 0, d.stream()>>>(d[in], d[out], size);
  });
}

const kduel::workload registration{"transpose", describe, kduel::axis{"size", {4096}}.between(1, 32768)};
}  // namespace
