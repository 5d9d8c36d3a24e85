#include <kduel/gpu/kernels.hpp>

#include <kduel/measure/fingerprint.hpp>
#include <kduel/workload/errors.hpp>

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
};

__device__ unsigned sink;

__device__ std::uint64_t nanoseconds() {
  std::uint64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void hold_kernel(const volatile std::uint32_t* released, std::uint32_t ticket, std::uint64_t limit_ns) {
  const std::uint64_t start = nanoseconds();
  while (static_cast<std::int32_t>(*released - ticket) < 0 && nanoseconds() - start < limit_ns) {}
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

__device__ void write_tile(std::byte* tile, std::size_t bytes) {
#pragma unroll
  for (unsigned i = 0; i < words_per_thread; ++i) {
    const std::size_t word = i * threads + threadIdx.x;
    if (word < bytes / sizeof(uint4)) { reinterpret_cast<uint4*>(tile)[word] = {}; }
  }
  if (bytes < tile_bytes && threadIdx.x < bytes % sizeof(uint4)) { tile[bytes - 1 - threadIdx.x] = {}; }
}

__global__ void __launch_bounds__(threads) flush_kernel(region memory) {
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
    write_tile(mine.data + offset, mine.bytes - offset);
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

__global__ void __launch_bounds__(threads) flip_kernel(region memory) {
  auto* words = reinterpret_cast<std::uint64_t*>(memory.data);
  const std::size_t first = std::size_t{blockIdx.x} * threads + threadIdx.x;
  for (std::size_t i = first; i < memory.bytes / 8; i += std::size_t{gridDim.x} * threads) {
    words[i] ^= 0x0101010101010101ULL;
  }
  if (first < memory.bytes % 8) { reinterpret_cast<unsigned char*>(memory.data)[memory.bytes - 1 - first] ^= 1U; }
}

unsigned tiles_in(std::size_t bytes) { return static_cast<unsigned>((bytes + tile_bytes - 1) / tile_bytes); }

unsigned striding_blocks(region memory) { return std::min(tiles_in(memory.bytes) + 1, 2048U); }

template <unsigned Capacity>
void launch_floor(cudaStream_t stream, regions read, regions written) {
  stretches<Capacity> batch{};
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

void hold(CUstream_st* stream, const volatile std::uint32_t* released, std::uint32_t ticket, std::uint64_t limit_ns) {
  hold_kernel<<<1, 1, 0, stream>>>(released, ticket, limit_ns);
  check(cudaGetLastError());
}

void spin(CUstream_st* stream, std::int64_t cycles) {
  spin_kernel<<<1, 1, 0, stream>>>(cycles);
  check(cudaGetLastError());
}

void read_into_cache(CUstream_st* stream, region memory) {
  flush_kernel<<<tiles_in(memory.bytes), threads, 0, stream>>>(memory);
  check(cudaGetLastError());
}

void stream_through(CUstream_st* stream, regions read, regions written) {
  const std::size_t count = read.size() + written.size();
  if (count <= 4) {
    launch_floor<4>(stream, read, written);
  } else if (count <= 32) {
    launch_floor<32>(stream, read, written);
  } else {
    launch_floor<128>(stream, read, written);
  }
  check(cudaGetLastError());
}

void flip_low_bits(CUstream_st* stream, region memory) {
  flip_kernel<<<striding_blocks(memory), threads, 0, stream>>>(memory);
  check(cudaGetLastError());
}

void add_fingerprint(CUstream_st* stream, region memory, std::uint64_t* sum) {
  fingerprint_kernel<<<striding_blocks(memory), threads, 0, stream>>>(memory, sum);
  check(cudaGetLastError());
}

}  // namespace kduel::gpu
