#include <kduel/gpu/kernels.hpp>

#include <kduel/measure/band_pattern.hpp>
#include <kduel/measure/fingerprint.hpp>
#include <kduel/workload/errors.hpp>

#include <algorithm>

namespace kduel::gpu {

namespace {
// Four 16-byte loads in flight a thread, and one tile a block, reach the memory's full rate.
constexpr unsigned threads = 256;
constexpr unsigned words_per_thread = 4;
constexpr std::size_t tile_bytes = threads * words_per_thread * sizeof(uint4);

struct stretch {
  std::byte* data;
  std::size_t bytes;
  unsigned first_tile;
  bool written;
};

/// Passed by value: a table in memory would add a cache miss to a floor of a few microseconds.
template <unsigned Capacity>
struct stretches {
  stretch items[Capacity];
  unsigned count;
  unsigned pattern;  // what is written, in each byte
};

__device__ unsigned sink;

__device__ std::uint64_t nanoseconds() {
  std::uint64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void spin_kernel(std::int64_t cycles) {
  const std::int64_t start = clock64();
  while (clock64() - start < cycles) {}
}

template <bool Streaming>
__device__ void read_tile(const std::byte* tile, std::size_t bytes) {
  uint4 loaded[words_per_thread] = {};
#pragma unroll
  for (unsigned i = 0; i < words_per_thread; ++i) {
    const std::size_t word = i * threads + threadIdx.x;
    const auto* from = reinterpret_cast<const uint4*>(tile) + word;
    if (word * sizeof(uint4) < bytes) { loaded[i] = Streaming ? __ldcs(from) : __ldcg(from); }
  }
  unsigned mixed = 0;
  for (const uint4& word : loaded) { mixed ^= word.x ^ word.y ^ word.z ^ word.w; }
  if (mixed == 0x6b64756cU) { sink = mixed; }  // keeps the loads alive
}

__device__ void write_tile(std::byte* tile, std::size_t bytes, unsigned pattern) {
#pragma unroll
  for (unsigned i = 0; i < words_per_thread; ++i) {
    const std::size_t word = i * threads + threadIdx.x;
    if (word < bytes / sizeof(uint4)) { reinterpret_cast<uint4*>(tile)[word] = {pattern, pattern, pattern, pattern}; }
  }
  if (bytes < tile_bytes && threadIdx.x < bytes % sizeof(uint4)) {
    tile[bytes - 1 - threadIdx.x] = static_cast<std::byte>(pattern);
  }
}

__global__ void __launch_bounds__(threads) read_kernel(region memory) {
  const std::size_t offset = blockIdx.x * tile_bytes;
  read_tile<false>(memory.data + offset, memory.bytes - offset);
}

template <unsigned Capacity>
__global__ void __launch_bounds__(threads) floor_kernel(const __grid_constant__ stretches<Capacity> all) {
  unsigned found = 0;
#pragma unroll
  for (unsigned jump = Capacity / 2; jump > 0; jump /= 2) {
    if (found + jump < all.count && all.items[found + jump].first_tile <= blockIdx.x) { found += jump; }
  }
  const stretch mine = all.items[found];
  const std::size_t offset = (blockIdx.x - mine.first_tile) * tile_bytes;
  if (mine.written) {
    write_tile(mine.data + offset, mine.bytes - offset, all.pattern);
  } else {
    read_tile<true>(mine.data + offset, mine.bytes - offset);
  }
}

__global__ void __launch_bounds__(threads) fingerprint_kernel(region memory, std::uint64_t* total) {
  const auto* words = reinterpret_cast<const std::uint64_t*>(memory.data);
  const std::size_t first = std::size_t{blockIdx.x} * threads + threadIdx.x;
  unsigned long long sum = first == 0 ? fingerprint_tail(memory.data, memory.bytes) : 0;
#pragma unroll 8
  for (std::size_t i = first; i < memory.bytes / 8; i += std::size_t{gridDim.x} * threads) {
    sum += fingerprint_term(words[i], i);
  }
  for (int lanes = 16; lanes > 0; lanes /= 2) { sum += __shfl_xor_sync(~0U, sum, lanes); }
  if (threadIdx.x % 32 == 0) { atomicAdd(reinterpret_cast<unsigned long long*>(total), sum); }
}

template <bool Paints>
__global__ void __launch_bounds__(threads) band_kernel(region band, std::uint64_t salt, std::uint64_t* total) {
  const std::size_t word = std::size_t{blockIdx.x} * threads + threadIdx.x;
  const unsigned wrong = word < words_in_band(band) ? visit_band_word<Paints>(band, word, salt) : 0;
  if (wrong > 0) { atomicAdd(reinterpret_cast<unsigned long long*>(total), wrong); }
}

unsigned tiles_in(std::size_t bytes) { return static_cast<unsigned>((bytes + tile_bytes - 1) / tile_bytes); }

template <unsigned Capacity>
void launch_floor(cudaStream_t stream, regions read, regions written, std::uint8_t pattern) {
  stretches<Capacity> batch{.pattern = pattern * 0x01010101U};
  unsigned tiles = 0;
  const std::size_t count = read.size() + written.size();
  for (std::size_t i = 0; i <= count; ++i) {
    if (i == count || batch.count == Capacity) {
      floor_kernel<<<tiles == 0 ? 1 : tiles, threads, 0, stream>>>(batch);
      batch.count = tiles = 0;
    }
    if (i == count) { break; }
    const region memory = i < read.size() ? read[i] : written[i - read.size()];
    batch.items[batch.count++] = {memory.data, memory.bytes, tiles, i >= read.size()};
    tiles += tiles_in(memory.bytes);
  }
}
}  // namespace

// Outside the unnamed namespace, since the trace knows these two by name.
extern "C" __global__ void kduel_hold(volatile hold_words* words, std::uint32_t ticket, std::uint64_t limit_ns) {
  const std::uint64_t start = nanoseconds();
  while (static_cast<std::int32_t>(words->released - ticket) < 0) {
    if (nanoseconds() - start >= limit_ns) {
      words->expired = ticket;
      return;
    }
  }
}

extern "C" __global__ void kduel_end_mark() {}

void hold(CUstream_st* stream, volatile hold_words* words, std::uint32_t ticket, std::uint64_t limit_ns) {
  kduel_hold<<<1, 1, 0, stream>>>(words, ticket, limit_ns);
  check(cudaGetLastError());
}

void mark_end(CUstream_st* stream) {
  kduel_end_mark<<<1, 1, 0, stream>>>();
  check(cudaGetLastError());
}

void spin(CUstream_st* stream, std::int64_t cycles) {
  spin_kernel<<<1, 1, 0, stream>>>(cycles);
  check(cudaGetLastError());
}

void read_into_cache(CUstream_st* stream, region memory) {
  if (memory.bytes == 0) { return; }
  read_kernel<<<tiles_in(memory.bytes), threads, 0, stream>>>(memory);
  check(cudaGetLastError());
}

void stream_through(CUstream_st* stream, regions read, regions written, std::uint8_t pattern) {
  const std::size_t count = read.size() + written.size();
  if (count <= 4) {
    launch_floor<4>(stream, read, written, pattern);
  } else if (count <= 32) {
    launch_floor<32>(stream, read, written, pattern);
  } else {
    launch_floor<128>(stream, read, written, pattern);
  }
  check(cudaGetLastError());
}

void paint_band(CUstream_st* stream, region band, std::uint64_t salt) {
  band_kernel<true><<<words_in_band(band) / threads + 1, threads, 0, stream>>>(band, salt, nullptr);
  check(cudaGetLastError());
}

void add_unpainted(CUstream_st* stream, region band, std::uint64_t salt, std::uint64_t* sum) {
  band_kernel<false><<<words_in_band(band) / threads + 1, threads, 0, stream>>>(band, salt, sum);
  check(cudaGetLastError());
}

void add_fingerprint(CUstream_st* stream, region memory, std::uint64_t* sum) {
  fingerprint_kernel<<<std::min(tiles_in(memory.bytes) + 1, 2048U), threads, 0, stream>>>(memory, sum);
  check(cudaGetLastError());
}

}  // namespace kduel::gpu
