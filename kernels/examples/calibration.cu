// A kernel whose slowdown is known, with which to test the verdicts that a machine gives.
#include "../common/device_limit.cuh"

namespace {

constexpr int threads = 512;

/// XORs the words together, and then idles for `slowdown` times as long as that took. More work would not do: 5% more
/// work is less than 5% more time. All blocks are resident at once, so stretching each stretches the whole.
__global__ void __launch_bounds__(threads)
    fold(const uint4* words, std::size_t count, unsigned* folded, float slowdown, float launch_cycles) {
  const long long start = clock64();
  unsigned mine = 0;
#pragma unroll 4
  for (std::size_t i = blockIdx.x * threads + threadIdx.x; i < count; i += std::size_t{gridDim.x} * threads) {
    const uint4 word = __ldcs(words + i);
    mine ^= word.x ^ word.y ^ word.z ^ word.w;
  }
  __shared__ unsigned of_warps[threads / 32];
  for (int lanes = 16; lanes > 0; lanes /= 2) { mine ^= __shfl_xor_sync(~0U, mine, lanes); }
  of_warps[threadIdx.x / 32] = mine;
  __syncthreads();
  if (threadIdx.x != 0) { return; }
  for (int warp = 1; warp < threads / 32; ++warp) { mine ^= of_warps[warp]; }
  const long long done = clock64();
  const auto idle = static_cast<long long>(slowdown * (static_cast<float>(done - start) + launch_cycles));
  while (clock64() - done < idle) {}
  atomicXor(folded, mine);
}

__global__ void fold_plainly(const unsigned* numbers, std::size_t count, unsigned* folded) {
  unsigned mine = 0;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += std::size_t{gridDim.x} * blockDim.x) {
    mine ^= numbers[i];
  }
  atomicXor(folded, mine);
}

unsigned resident_blocks() {
  int blocks_each = 0;
  kduel::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, fold, threads, 0));
  return blocks_each * kduel::kernels::device_limit(cudaDevAttrMultiProcessorCount);
}

struct random_bits {
  __device__ std::uint64_t operator()(kduel::rng& r) const { return r.bits(); }
};

/// `changed` is `slowdown` slower than `base`, and takes twice as long in a share `tail` of its launches.
/// `repeat` only makes further cases, with other luck. `launch_cycles` is what the timer sees of a launch beyond its
/// longest block: about 2,000 by the trace on an H100, and 6,000 by events.
void calibration(kduel::problem& p, std::size_t words, float slowdown, double tail, std::uint64_t repeat,
                 float launch_cycles) {
  const auto numbers = p.input<unsigned>("numbers", 4 * words, kduel::on_device{random_bits{}});
  const auto folded = p.output<unsigned>("folded", 1);

  p.reference([=](kduel::device d) { fold_plainly<<<1024, 256, 0, d.stream()>>>(d[numbers], 4 * words, d[folded]); });
  const auto clear = [=](kduel::device d) {
    kduel::check(cudaMemsetAsync(d[folded], 0, sizeof(unsigned), d.stream()));
  };
  const auto launch = [=](kduel::device d, float stretch) {
    static const unsigned blocks = resident_blocks();
    fold<<<blocks, threads, 0, d.stream()>>>(reinterpret_cast<const uint4*>(d[numbers]), words, d[folded], stretch,
                                             launch_cycles);
  };
  p.variant("base", [=](kduel::device d) { launch(d, 0); }).before_each(clear);
  p.variant("changed", [=, luck = kduel::rng(repeat, words)](kduel::device d) mutable {
     launch(d, luck.chance(tail) ? 1 + 2 * slowdown : slowdown);
   }).before_each(clear);
}

const kduel::workload registration{"calibration",
                                   calibration,
                                   kduel::axis{"words", {1 << 22}}.between(1, 1e12),
                                   kduel::axis{"slowdown", {0}}.between(0, 100),
                                   kduel::axis{"tail", {0}}.between(0, 1),
                                   kduel::axis{"repeat", {1}},
                                   kduel::axis{"launch_cycles", {2000}}.between(0, 1e6)};

}  // namespace
