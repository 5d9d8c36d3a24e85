// An operation of three kernels, and the classic ways of making it slower, one at a time. `kduel explain` must find
// each. It transposes a square of numbers, scrambles each one, and adds the results up in 256 bins.
#include <kduel/workload.hpp>

#include <array>
#include <chrono>
#include <utility>

namespace {

enum class fault {
  none,
  uncoalesced_loads,
  uncoalesced_stores,
  bank_conflicts,
  spills,
  divergence,
  more_instructions,
  more_traffic,
  lost_occupancy,
  small_blocks,
  small_grid,
  contended_atomics,
  contended_shared_atomics,
  extra_copy,
  host_wait
};

constexpr std::array fault_names{"clean",
                                 "uncoalesced_loads",
                                 "uncoalesced_stores",
                                 "bank_conflicts",
                                 "spills",
                                 "divergence",
                                 "more_instructions",
                                 "more_traffic",
                                 "lost_occupancy",
                                 "small_blocks",
                                 "small_grid",
                                 "contended_atomics",
                                 "contended_shared_atomics",
                                 "extra_copy",
                                 "host_wait"};

constexpr int tile_width = 32;
constexpr int tile_rows = 8;
constexpr int threads = 256;
constexpr int bins = 256;
constexpr int state_words = 40;

template <bool LoadsColumns, bool StoresColumns, int Padding>
__global__ void transpose(const unsigned* from, unsigned* to, std::size_t width) {
  __shared__ unsigned tile[tile_width][tile_width + Padding];
  const std::size_t left = std::size_t{blockIdx.x} * tile_width;
  const std::size_t top = std::size_t{blockIdx.y} * tile_width;
#pragma unroll
  for (unsigned step = 0; step < tile_width; step += tile_rows) {
    const unsigned row = LoadsColumns ? threadIdx.x : threadIdx.y + step;
    const unsigned column = LoadsColumns ? threadIdx.y + step : threadIdx.x;
    tile[row][column] = from[(top + row) * width + left + column];
  }
  __syncthreads();
#pragma unroll
  for (unsigned step = 0; step < tile_width; step += tile_rows) {
    const unsigned row = StoresColumns ? threadIdx.x : threadIdx.y + step;
    const unsigned column = StoresColumns ? threadIdx.y + step : threadIdx.x;
    to[(left + row) * width + top + column] = tile[column][row];
  }
}

/// All of its words are needed at once, so it wants many registers.
__device__ __forceinline__ unsigned scrambled(unsigned number, unsigned shift) {
  unsigned state[state_words];
#pragma unroll
  for (unsigned& word : state) { word = number = number * 0x9e3779b1U ^ (number >> shift); }
#pragma unroll
  for (int i = state_words - 1; i >= 0; --i) { number = number * 0x85ebca6bU + state[i]; }
  return number;
}

__device__ unsigned shift_for(unsigned number) { return 13 + number % 4; }

__device__ std::size_t thread_number() { return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

__global__ void scramble(unsigned* numbers) {
  unsigned& mine = numbers[thread_number()];
  mine = scrambled(mine, shift_for(mine));
}

__global__ void __maxnreg__(24) scramble_in_few_registers(unsigned* numbers) {
  unsigned& mine = numbers[thread_number()];
  mine = scrambled(mine, shift_for(mine));
}

/// Not inlined, or the compiler would merge the four cases below into one.
template <unsigned Shift>
__device__ __noinline__ unsigned scrambled_by(unsigned number) {
  return scrambled(number, Shift);
}

__global__ void scramble_by_cases(unsigned* numbers) {
  unsigned& mine = numbers[thread_number()];
  switch (shift_for(mine)) {
    case 13: mine = scrambled_by<13>(mine); break;
    case 14: mine = scrambled_by<14>(mine); break;
    case 15: mine = scrambled_by<15>(mine); break;
    default: mine = scrambled_by<16>(mine);
  }
}

/// `zero` keeps the compiler from seeing that the second result is the first.
__global__ void scramble_twice(unsigned* numbers, unsigned zero) {
  unsigned& mine = numbers[thread_number()];
  mine = scrambled(mine + (scrambled(mine, shift_for(mine)) & zero), shift_for(mine));
}

enum class adding { by_warps, each_in_shared, each_in_global, with_extra_loads };

/// Each run of 32 numbers belongs to one bin.
template <adding How>
__global__ void add_up(const unsigned* numbers, std::size_t count, unsigned* sums, unsigned zero) {
  __shared__ unsigned partial[bins];
  for (unsigned bin = threadIdx.x; bin < bins; bin += blockDim.x) { partial[bin] = 0; }
  __syncthreads();
#pragma unroll 4
  for (std::size_t i = thread_number(); i < count; i += std::size_t{gridDim.x} * blockDim.x) {
    unsigned number = numbers[i];
    if constexpr (How == adding::with_extra_loads) { number += numbers[count - 1 - i] & zero; }
    if constexpr (How == adding::each_in_shared || How == adding::each_in_global) {
      atomicAdd((How == adding::each_in_shared ? partial : sums) + i / 32 % bins, number);
    } else {
      for (int lanes = 16; lanes > 0; lanes /= 2) { number += __shfl_xor_sync(~0U, number, lanes); }
      if (threadIdx.x % 32 == 0) { atomicAdd(partial + i / 32 % bins, number); }
    }
  }
  if constexpr (How != adding::each_in_global) {
    __syncthreads();
    for (unsigned bin = threadIdx.x; bin < bins; bin += blockDim.x) { atomicAdd(sums + bin, partial[bin]); }
  }
}

__global__ void do_it_plainly(const unsigned* square, std::size_t width, unsigned* sums) {
  const std::size_t i = thread_number();
  const unsigned number = square[i % width * width + i / width];
  atomicAdd(sums + i / 32 % bins, scrambled(number, shift_for(number)));
}

void start_transpose(fault planted, const unsigned* from, unsigned* to, unsigned width, cudaStream_t stream) {
  auto* kernel = transpose<false, false, 1>;
  if (planted == fault::uncoalesced_loads) { kernel = transpose<true, false, 1>; }
  if (planted == fault::uncoalesced_stores) { kernel = transpose<false, true, 1>; }
  if (planted == fault::bank_conflicts) { kernel = transpose<false, false, 0>; }
  kernel<<<dim3(width / tile_width, width / tile_width), dim3(tile_width, tile_rows), 0, stream>>>(from, to, width);
}

void start_scramble(fault planted, unsigned* numbers, unsigned count, cudaStream_t stream) {
  if (planted == fault::more_instructions) {
    return scramble_twice<<<count / threads, threads, 0, stream>>>(numbers, 0);
  }
  auto* kernel = scramble;
  if (planted == fault::spills) { kernel = scramble_in_few_registers; }
  if (planted == fault::divergence) { kernel = scramble_by_cases; }
  kernel<<<count / threads, threads, 0, stream>>>(numbers);
}

void start_adding(fault planted, const unsigned* numbers, unsigned count, unsigned* sums, cudaStream_t stream) {
  auto* kernel = add_up<adding::by_warps>;
  if (planted == fault::contended_atomics) { kernel = add_up<adding::each_in_global>; }
  if (planted == fault::contended_shared_atomics) { kernel = add_up<adding::each_in_shared>; }
  if (planted == fault::more_traffic) { kernel = add_up<adding::with_extra_loads>; }
  const int unused_bytes = planted == fault::lost_occupancy ? 60 << 10 : 0;
  kduel::check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, unused_bytes));
  const int blocks = planted == fault::small_grid ? 32 : 4096;
  kernel<<<blocks, planted == fault::small_blocks ? 32 : threads, unused_bytes, stream>>>(numbers, count, sums, 0);
}

struct random_bits {
  __device__ std::uint64_t operator()(kduel::rng& r) const { return r.bits(); }
};

void describe(kduel::problem& p, unsigned width) {
  if (width % tile_width != 0) { kduel::refuse("the width must be a multiple of 32"); }
  const unsigned count = width * width;
  const auto square = p.input<unsigned>("square", count, kduel::on_device{random_bits{}});
  const auto sums = p.output<unsigned>("sums", bins);

  p.reference(
      [=](kduel::device d) { do_it_plainly<<<count / threads, threads, 0, d.stream()>>>(d[square], width, d[sums]); });
  const auto launch = [=](kduel::device d, fault planted) {
    unsigned* numbers = d.scratch<unsigned>(count);
    start_transpose(planted, d[square], numbers, width, d.stream());
    if (planted == fault::extra_copy) {
      const unsigned* first = std::exchange(numbers, d.scratch<unsigned>(count));
      kduel::check(cudaMemcpyAsync(numbers, first, count * sizeof(unsigned), cudaMemcpyDeviceToDevice, d.stream()));
    }
    start_scramble(planted, numbers, count, d.stream());
    if (planted == fault::host_wait) {
      kduel::check(cudaStreamSynchronize(d.stream()));
      const auto decided = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
      while (std::chrono::steady_clock::now() < decided) {}  // as if the host were working out what to launch next
    }
    start_adding(planted, numbers, count, d[sums], d.stream());
  };
  const auto clear = [=](kduel::device d) {
    kduel::check(cudaMemsetAsync(d[sums], 0, bins * sizeof(unsigned), d.stream()));
  };
  int number = 0;
  for (const char* name : fault_names) {
    p.variant(name, [=, planted = static_cast<fault>(number++)](kduel::device d) {
       launch(d, planted);
     }).before_each(clear);
  }
}

const kduel::workload registration{"planted", describe, kduel::axis{"width", {8192}}.between(32, 32768)};

}  // namespace
